// Package outfile writes a file so that no failure, and no kill, costs the one that had its name before.
package outfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// BufferSize is how much of an output is written at a time.
const BufferSize = 64 << 10

// Options say how a file is written.
type Options struct {
	// Whole is for a file that is of no use until its end. Any other is written under its own name if that replaces nothing.
	Whole bool
	// Private keeps the file from other users.
	Private bool
}

// A File is on its way to a name. One call of Commit, CommitKeepingOlder, SetAside or Discard ends it.
type File struct {
	*bufio.Writer
	// Replaces is set if a file with content has the name. That file stays as it is until Commit.
	Replaces bool

	file *os.File
	name string
	// part is the file's name until Commit, or "" if it has its own already.
	part string
}

// Check says why a file of this name could not be written. It changes nothing.
func Check(name string) error {
	name, old := resolve(name)
	if old != nil && old.Mode()&fs.ModeNamedPipe != 0 {
		return nil // To open a pipe and close it would end its reader.
	}
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err == nil {
		err = file.Close()
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && !isDevice(name, old) {
		return CheckFolder(filepath.Dir(name))
	}
	return err
}

// CheckFolder makes a file in a folder, and removes it.
func CheckFolder(folder string) error {
	probe, err := os.CreateTemp(folder, ".mannerbot-*.tmp")
	if err != nil {
		return fmt.Errorf("the folder %s: %w", folder, cmp.Or(errors.Unwrap(err), err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// resolve follows a link, so that its target is replaced and it stays a link. The info is nil if there is no such file.
func resolve(name string) (string, fs.FileInfo) {
	info, err := os.Stat(name)
	if err != nil {
		return name, nil
	}
	if link, err := os.Lstat(name); err == nil && link.Mode()&fs.ModeSymlink != 0 && !isDevice(name, info) {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			name = target
		}
	}
	return name, info
}

// isDevice is also true of a name for an open file, such as /dev/stdout, whatever that file is.
func isDevice(name string, info fs.FileInfo) bool {
	return info != nil && !info.Mode().IsRegular() || strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/")
}

// Create begins a file. It gets the permissions of the one that it replaces.
func Create(name string, options Options) (_ *File, err error) {
	name, old := resolve(name)
	device := isDevice(name, old)
	f, mode, flags := &File{name: name}, fs.FileMode(0o666), os.O_WRONLY|os.O_CREATE|os.O_TRUNC
	if old != nil && !device {
		f.Replaces, mode = old.Size() > 0, old.Mode().Perm()
	}
	if options.Private {
		mode &^= 0o077
	}
	if f.Replaces || options.Whole && !device {
		// What a killed run left goes. A run that is still writing it finds that out at its end.
		f.part, flags = name+".part", flags|os.O_EXCL
		_ = os.Remove(f.part)
	}
	f.file, err = os.OpenFile(cmp.Or(f.part, name), flags, mode)
	if err != nil {
		return nil, err
	}
	if old != nil && !device {
		_ = f.file.Chmod(mode) // Some disks have no permissions.
	}
	f.Writer = bufio.NewWriterSize(f.file, BufferSize)
	return f, nil
}

// Commit gives the file its name.
func (f *File) Commit() error { return f.finish(f.name) }

// SetAside leaves the old file as it is, and gives this one a name beside it, such as "site.partial.wacz".
func (f *File) SetAside() (name string, err error) {
	name = f.beside("partial")
	return name, f.finish(name)
}

// CommitKeepingOlder is Commit for a file whose older one is to stay, under a name such as "site.replaced.wacz".
func (f *File) CommitKeepingOlder() (older string, err error) {
	older = f.beside("replaced")
	if err := os.Rename(f.name, older); err != nil {
		f.Discard()
		return "", err
	}
	return older, f.Commit()
}

func (f *File) beside(word string) string {
	extension := filepath.Ext(f.name)
	if strings.EqualFold(extension, ".gz") {
		extension = filepath.Ext(strings.TrimSuffix(f.name, extension)) + extension
	}
	return strings.TrimSuffix(f.name, extension) + "." + word + extension
}

func (f *File) finish(name string) error {
	if f.part == "" {
		return cmp.Or(f.Flush(), f.file.Close())
	}
	// Without Sync, a crash of the machine could leave an empty file in the old one's place.
	if err := cmp.Or(f.Flush(), f.file.Sync()); err != nil {
		f.Discard()
		return err
	}
	if !f.ownsPart() {
		f.Discard()
		return fmt.Errorf("another run has begun to write %s", f.name)
	}
	if err := f.file.Close(); err != nil {
		return errors.Join(err, os.Remove(f.part))
	}
	return os.Rename(f.part, name)
}

// Discard gives up a file that could not be written.
func (f *File) Discard() {
	owned := f.part != "" && f.ownsPart()
	_ = f.file.Close() // The fault that led here says more.
	if owned {
		_ = os.Remove(f.part)
	}
}

func (f *File) ownsPart() bool {
	own, ownErr := f.file.Stat()
	named, namedErr := os.Lstat(f.part)
	return ownErr == nil && namedErr == nil && os.SameFile(own, named)
}
