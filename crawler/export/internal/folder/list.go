package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
)

// A list is the file that says which files are ours. It has a line for each change, and the last line for a URL holds.
// A file is listed before it is made or replaced, so a killed run leaves none that the next takes for the user's.
type list struct {
	root     *os.Root
	fileName string
	file     *os.File
	mode     fs.FileMode
	entries  map[string]Entry
}

// An Entry is a line of the list.
type Entry struct {
	URL string `json:"url"`
	// File is empty if the URL's file has been removed.
	File string `json:"file"`
	// Sum is a hash of what was written. While a file is being replaced, Was is the hash of the one before.
	Sum string `json:"sum,omitempty"`
	Was string `json:"was,omitempty"`
	// Page is a digest of the page's content. It is zero for a file that is no page.
	Page uint64 `json:"page,omitempty,string"`
	// Refused and Unlinked say that the file has outlasted a crawl which was refused the page, or found no link to it.
	Refused  bool `json:"refused,omitempty"`
	Unlinked bool `json:"unlinked,omitempty"`
}

func openList(root *os.Root, fileName string, mode fs.FileMode) (*list, error) {
	file, err := root.OpenFile(fileName, os.O_RDWR|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(file)
	if err == nil && len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		_, err = file.WriteString("\n")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	_ = root.Remove(fileName + ".new") // A killed run may have left it, with other permissions.
	l := &list{root: root, fileName: fileName, file: file, mode: mode, entries: map[string]Entry{}}
	for raw := range bytes.Lines(text) {
		// A line that a full disk cut short names no file that was made.
		var entry Entry
		if json.Unmarshal(raw, &entry) == nil && (entry.File == "" || fs.ValidPath(entry.File)) {
			l.apply(entry)
		}
	}
	return l, nil
}

func (l *list) apply(entry Entry) {
	if entry.File == "" {
		delete(l.entries, entry.URL)
	} else {
		l.entries[entry.URL] = entry
	}
}

func (l *list) set(entry Entry) error {
	l.apply(entry)
	return json.NewEncoder(l.file).Encode(entry)
}

// close leaves one line for each file.
func (l *list) close() error {
	if err := l.file.Close(); err != nil {
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, url := range slices.Sorted(maps.Keys(l.entries)) {
		_ = encoder.Encode(l.entries[url]) // A buffer takes everything.
	}
	return l.replaceFile(l.fileName, text.Bytes())
}

// replaceFile goes by way of a temporary file beside the list, so that neither a kill nor a full disk leaves half a file.
func (l *list) replaceFile(name string, data []byte) error {
	temporary := l.fileName + ".new"
	err := l.root.WriteFile(temporary, data, l.mode)
	if err == nil {
		err = l.root.Rename(temporary, name)
	}
	if err != nil {
		_ = l.root.Remove(temporary) // The first error says more.
	}
	return err
}
