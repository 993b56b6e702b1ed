// Package folder keeps a file for each URL in a folder that may also hold the user's own files.
package folder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/gofrs/flock"
)

// A Folder names, writes and removes the files of one format. It changes no file that is not on its list.
// Names have slashes on every system, and no two of them are one name to a disk that ignores letter case.
type Folder struct {
	root *os.Root
	lock *flock.Flock
	list *list
	// taken has the names of the listed files and of their folders, by their folded forms. A folder's value ends in a slash.
	taken map[string]string
	// removed has the names of the files whose URLs have lost their content.
	removed []string
}

// Open reads the list of the files that earlier runs wrote in this format. Only one process at a time may have it open.
func Open(root *os.Root, format string) (*Folder, error) {
	listName := ".mannerbot-" + format
	lock := flock.New(filepath.Join(root.Name(), listName+".lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another mannerbot is writing to %s: give each its own --out, or export the crawl afterwards", root.Name())
	}
	list, err := openList(root, listName)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	f := &Folder{root: root, lock: lock, list: list, taken: map[string]string{}}
	for _, name := range list.names {
		f.take(name)
	}
	return f, nil
}

func (f *Folder) take(name string) {
	f.taken[fold(name)] = name
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		f.taken[fold(parent)] = parent + "/"
	}
}

// Lookup returns the name that a URL has been given, or "".
func (f *Folder) Lookup(url string) string { return f.list.names[url] }

// Name returns the name of a URL's file, such as "example.com/docs/intro.md". It stays the same from run to run.
// The extension is empty, or a dot with letters and digits. A file that the URL had with another one is removed.
func (f *Folder) Name(url, extension string) (string, error) {
	if name := f.Lookup(url); name != "" && strings.HasSuffix(name, extension) {
		return name, nil
	}
	if err := f.discard(url); err != nil {
		return "", err
	}
	folders, stem := split(url, extension)
	parent := ""
	for _, folder := range folders {
		var err error
		parent, err = f.vacancy(parent+folder, "/", "")
		if err != nil {
			return "", err
		}
	}
	name, err := f.vacancy(parent+stem, extension, url)
	if err != nil {
		return "", err
	}
	f.take(name)
	return name, f.list.set(url, name)
}

// vacancy returns start+ending, with a hash of the seed between them if that name is in use.
// An ending of a slash asks for a folder, which may be shared.
func (f *Folder) vacancy(start, ending, seed string) (string, error) {
	wantFolder := ending == "/"
	for try, name := 0, start+ending; ; try++ {
		bare := strings.TrimSuffix(name, "/")
		spelling, taken := f.taken[fold(bare)]
		if wantFolder && strings.HasSuffix(spelling, "/") {
			return spelling, nil
		}
		if !taken {
			info, err := f.root.Lstat(bare)
			if errors.Is(err, fs.ErrNotExist) || err == nil && wantFolder && info.IsDir() {
				return name, nil
			}
			if err != nil {
				return "", err
			}
		}
		sum := sha256.Sum256(fmt.Append(nil, try, seed))
		name = fmt.Sprintf("%s-%x%s", start, sum[:4], ending)
	}
}

// Write writes a file that [Folder.Name] has named. A file that holds the data already keeps its time.
func (f *Folder) Write(name string, data []byte) error {
	if old, err := f.root.ReadFile(name); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return f.list.replaceFile(name, data)
}

// Remove removes a URL's file, if it has one, and the folders that this leaves empty.
func (f *Folder) Remove(url string) error {
	if name := f.Lookup(url); name != "" {
		f.removed = append(f.removed, name)
	}
	return f.discard(url)
}

// ReportRemovals tells what [Folder.Remove] has removed, if anything.
func (f *Folder) ReportRemovals(warn func(message string)) {
	if f.removed != nil {
		warn(fmt.Sprintf("Removed %s, such as %s: the crawl no longer has that content. Each URL's record says why.",
			english.Plural(len(f.removed), "file", ""), filepath.Join(f.root.Name(), f.removed[0])))
	}
}

func (f *Folder) discard(url string) error {
	name := f.Lookup(url)
	if name == "" {
		return nil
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
	return f.list.set(url, "")
}

// Close saves the list. It does not close the root.
func (f *Folder) Close() error {
	err := f.list.close()
	_ = os.Remove(f.lock.Path()) // Windows keeps an open file, and one that is left does no harm.
	return errors.Join(err, f.lock.Close())
}
