package pgtest

import (
	"time"

	"github.com/prometheus/procfs"
)

// CPU returns the processor time of all the server's processes so far. Without /proc it skips the test.
func (s *Server) CPU() time.Duration {
	s.t.Helper()
	processes, err := procfs.AllProcs()
	if err != nil {
		s.t.Skip("measuring the server needs Linux: ", err)
	}
	const tick = 10 * time.Millisecond
	var ticks int
	for _, process := range processes {
		// A child that has ended counts with its parent.
		if stat, err := process.Stat(); err == nil && (stat.PID == s.process.Process.Pid || stat.PPID == s.process.Process.Pid) {
			ticks += int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
		}
	}
	return time.Duration(ticks) * tick
}
