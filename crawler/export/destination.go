package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/outfile"
)

// A destination is a stream or a folder, with the format that writes to it. One call of finish or abandon ends it.
type destination interface {
	write(crawler.Record) error
	flush() error
	// finish returns a loss if an older copy stays.
	finish(ending) (*Loss, error)
	// abandon follows a fault, and leaves an older copy as far as it can.
	abandon()
}

// isFolder reports whether Path is to be a folder: the format has no other form, or Path is one or is written like one.
func (o *Output) isFolder() bool {
	if o.Path == "" {
		return false
	}
	if o.format().stream == nil || os.IsPathSeparator(o.Path[len(o.Path)-1]) {
		return true
	}
	info, err := os.Stat(o.Path)
	return err == nil && info.IsDir()
}

// checkPath finds the faults that would otherwise show only after the first requests.
func (o *Output) checkPath() error {
	switch format := o.format(); {
	case o.isFolder() && format.folder == nil:
		return ErrNeedsFile
	case o.isFolder():
		return checkFolder(o.Path)
	case format.stream == nil:
		return ErrNeedsFolder
	case o.Path == "" && o.Writer == nil:
		return errors.New("an output needs a Path or a Writer")
	case o.Path == "":
		return nil
	case hasSuffix(o.Path, ".gz") && (format != WARC || !hasSuffix(o.Path, ".warc.gz")):
		return ErrCompressed
	}
	return writeError(outfile.Check(o.Path))
}

func checkFolder(path string) error {
	nearest := filepath.Clean(path)
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	if err == nil && !info.IsDir() {
		return fmt.Errorf("the output must be a folder, and %s is a file: name another", nearest)
	}
	return writeError(outfile.CheckFolder(nearest))
}
