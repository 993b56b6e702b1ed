package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// An outFile is --out, or standard output. It is opened at once, so that a fault shows before any request,
// but emptied only by start, so that a command which is refused leaves it as it was.
type outFile struct {
	*bufio.Writer
	file             *os.File // nil for standard output
	created, started bool
}

// openOut opens a file, which must be none of the command's inputs. No name, or "-", means stdout.
func openOut(name string, stdout io.Writer, inputs ...string) (*outFile, error) {
	const bufferSize = 64 << 10
	if name == "" || name == "-" {
		return &outFile{Writer: bufio.NewWriterSize(stdout, bufferSize)}, nil
	}
	info, err := os.Stat(name)
	created := errors.Is(err, fs.ErrNotExist)
	for _, input := range inputs {
		if other, err := os.Stat(input); filepath.Clean(input) == filepath.Clean(name) || err == nil && os.SameFile(info, other) {
			return nil, fmt.Errorf("--out would overwrite %s, which this command needs: name another file", input)
		}
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write the output: %w", err)
	}
	return &outFile{Writer: bufio.NewWriterSize(file, bufferSize), file: file, created: created}, nil
}

// start empties the file. It must be called before the first write.
func (o *outFile) start() error {
	if o.started = true; o.file == nil {
		return nil
	}
	if info, err := o.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return o.file.Truncate(0)
}

func (o *outFile) Close() error {
	err := o.Flush()
	if o.file == nil {
		return err
	}
	if err = errors.Join(err, o.file.Close()); o.created && !o.started {
		return os.Remove(o.file.Name())
	}
	return err
}

// hasExtension reports whether a file's name has one of the endings, in any letter case.
func hasExtension(name string, extensions ...string) bool {
	for _, extension := range extensions {
		if strings.HasSuffix(strings.ToLower(name), extension) {
			return true
		}
	}
	return false
}

func configName(cmd *cobra.Command) string {
	name, _ := cmd.Flags().GetString("config")
	return name
}
