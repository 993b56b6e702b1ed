package sqlite

import "time"

// checkpointEvery is how often the log is copied into the file and both are synced.
const checkpointEvery = 5 * time.Second

// startCheckpoints waits for the disk on a second connection. That leaves little to the checkpoint
// which SQLite makes within a commit, and which holds up every host that falls due meanwhile.
func (s *Store) startCheckpoints() (stop func()) {
	quit := make(chan struct{})
	go func() {
		for {
			select {
			case <-quit:
				return
			case <-time.After(checkpointEvery):
				_, _ = s.db.Exec("PRAGMA wal_checkpoint(PASSIVE)") // The log keeps everything, and a commit reports a full disk.
			}
		}
	}()
	return func() { quit <- struct{}{} }
}
