package folder

import (
	"io"
	"os"
)

// Spooled is where in the spool some data is.
type Spooled struct{ offset, length int64 }

func (f *Folder) spoolName() string { return f.list.fileName + ".spool" }

// Spool keeps data on the disk until the folder is closed. What a killed run has spooled is dropped.
func (f *Folder) Spool(data []byte) (_ Spooled, err error) {
	if f.spool == nil {
		f.spool, err = f.root.OpenFile(f.spoolName(), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return Spooled{}, err
		}
	}
	offset, err := f.spool.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = f.spool.Write(data)
	}
	return Spooled{offset, int64(len(data))}, err
}

// Unspool returns what [Folder.Spool] was given.
func (f *Folder) Unspool(s Spooled) ([]byte, error) {
	data := make([]byte, s.length)
	_, err := f.spool.ReadAt(data, s.offset)
	return data, err
}

func (f *Folder) closeSpool() {
	// Nothing in it is needed any more.
	if f.spool != nil {
		_ = f.spool.Close()
	}
	_ = f.root.Remove(f.spoolName())
}
