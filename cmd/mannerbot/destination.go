package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
)

// A destination is where records go: an outFile or an outFolder. Nothing on the disk changes until begin.
type destination interface {
	begin(format output.Format, options output.Options) (output.Writer, error)
	Flush() error
	Close() error
}

func (o *outFile) begin(format output.Format, options output.Options) (output.Writer, error) {
	if err := o.start(); err != nil {
		return nil, err
	}
	return format.Stream(o.Writer, options)
}

// An outFolder is an --out that is a folder. It is made if need be, and never emptied.
type outFolder struct {
	name string
	root *os.Root
}

// isFolder reports whether --out is an existing folder, or is written like one.
func isFolder(name string) bool {
	if isStdout(name) {
		return false
	}
	info, err := os.Stat(name)
	return os.IsPathSeparator(name[len(name)-1]) || err == nil && info.IsDir()
}

func openOutFolder(name string) (*outFolder, error) {
	nearest := filepath.Clean(name)
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("--out must be a folder here, and %s is a file: name another", nearest)
	}
	if err := checkWritable(nearest); err != nil {
		return nil, cannotOpen(err)
	}
	return &outFolder{name: name}, nil
}

func (o *outFolder) begin(format output.Format, options output.Options) (_ output.Writer, err error) {
	if err := os.MkdirAll(o.name, 0o777); err != nil {
		return nil, err
	}
	o.root, err = os.OpenRoot(o.name)
	if err != nil {
		return nil, err
	}
	return format.Folder(o.root, options)
}

func (o *outFolder) Flush() error { return nil }

func (o *outFolder) Close() error {
	if o.root == nil {
		return nil
	}
	return o.root.Close()
}
