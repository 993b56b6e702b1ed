// Package folder keeps a file for each URL in a folder that may also hold the user's own files.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A Folder names, writes and removes the files of one format. It changes only a file that is on its list, and is as it was written.
// Names have slashes on every system, and no two of them are one name to a disk that ignores letter case.
type Folder struct {
	root *os.Root
	lock *flock.Flock
	list *list
	// taken has the names of the listed files and of their folders, by their folded forms. A folder's value ends in a slash.
	taken map[string]string
	// hidden has the permissions that no file or folder gets.
	hidden fs.FileMode
	spool  *os.File
}

// Open makes the folder if need be, and reads the list of the files that earlier runs wrote in this format.
// Only one process at a time may have it open. The files of a private folder are for their owner alone.
func Open(dir, format string, private bool) (_ *Folder, err error) {
	f := &Folder{taken: map[string]string{}}
	if private {
		f.hidden = 0o077
	}
	if err := os.MkdirAll(dir, 0o777&^f.hidden); err != nil {
		return nil, err
	}
	f.root, err = os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	listName := ".mannerbot-" + format
	f.lock = flock.New(filepath.Join(dir, listName+".lock"))
	locked, err := f.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another mannerbot is writing to %s: give each its own output, or export the crawl afterwards", dir)
	}
	if err == nil {
		f.list, err = openList(f.root, listName, 0o666&^f.hidden)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close(), f.root.Close())
	}
	for entry := range f.Entries() {
		f.take(entry.File)
	}
	return f, nil
}

// Path returns the folder's path as it was given.
func (f *Folder) Path() string { return f.root.Name() }

// Entries yields what is listed, in no order.
func (f *Folder) Entries() iter.Seq[Entry] { return maps.Values(f.list.entries) }

// Entry returns what is listed for a URL, or the zero Entry.
func (f *Folder) Entry(url string) Entry { return f.list.entries[url] }

// Name returns the name of a URL's file, or "". It stays the same from run to run.
func (f *Folder) Name(url string) string { return f.Entry(url).File }

// Mark notes how a listed URL fared, until its file is next written.
func (f *Folder) Mark(url string, refused, unlinked bool) {
	if entry, ok := f.list.entries[url]; ok {
		entry.Refused, entry.Unlinked = refused, unlinked
		f.list.entries[url] = entry
	}
}

// Reserve gives a URL a name with the extension, which is empty or a dot with letters and digits.
// A file that the URL had with another extension is removed.
func (f *Folder) Reserve(url, extension string) error {
	if name := f.Name(url); name != "" && strings.HasSuffix(name, extension) {
		return nil
	}
	name, err := f.newName(url, extension)
	if err != nil {
		return err
	}
	if err := f.Remove(url); err != nil && !errors.Is(err, ErrEdited) {
		return err
	}
	f.take(name)
	f.list.entries[url] = Entry{URL: url, File: name}
	return nil
}

// Write writes a URL's file, and lists the digest of its page. A file that holds the data already keeps its time.
func (f *Folder) Write(url, extension string, data []byte, page uint64) error {
	if err := f.Reserve(url, extension); err != nil {
		return err
	}
	state, was := f.inspect(url)
	entry := Entry{URL: url, File: f.Name(url), Sum: sumOf(data), Page: page}
	switch {
	case state == Edited:
		return f.Obstacle(url)
	case was == entry.Sum:
		f.list.entries[url] = entry
		return f.hide(entry.File)
	}
	entry.Was = was
	if err := f.list.set(entry); err != nil {
		return err
	}
	if err := f.root.MkdirAll(path.Dir(entry.File), 0o777&^f.hidden); err != nil {
		return err
	}
	if err := f.list.replaceFile(entry.File, data); err != nil {
		return err
	}
	entry.Was = ""
	f.list.entries[url] = entry
	return nil
}

// hide is for a file that was written before the folder was private.
func (f *Folder) hide(name string) error {
	if f.hidden == 0 {
		return nil
	}
	return f.root.Chmod(name, 0o666&^f.hidden)
}

// Remove removes a URL's file, if it has one, and the folders that this leaves empty.
func (f *Folder) Remove(url string) error {
	name := f.Name(url)
	if name == "" {
		return nil
	}
	if f.State(url) == Edited {
		return f.Obstacle(url)
	}
	if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The name stays taken for this run, so that a link to it cannot lead to another page.
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		if info, err := f.root.Lstat(parent); err != nil || !info.IsDir() || f.root.Remove(parent) != nil {
			break
		}
	}
	return f.list.set(Entry{URL: url})
}

// Close saves the list.
func (f *Folder) Close() error {
	f.closeSpool()
	err := f.list.close()
	_ = os.Remove(f.lock.Path()) // Windows keeps an open file, and one that is left does no harm.
	return errors.Join(err, f.lock.Close(), f.root.Close())
}
