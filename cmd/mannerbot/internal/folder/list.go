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
// A name is listed before its file is made, so a killed run leaves no file that the next takes for the user's.
type list struct {
	root     *os.Root
	fileName string
	file     *os.File
	// names has the name of each URL's file.
	names map[string]string
}

type line struct {
	URL string `json:"url"`
	// File is empty if the URL's file has been removed.
	File string `json:"file"`
}

func openList(root *os.Root, fileName string) (*list, error) {
	file, err := root.OpenFile(fileName, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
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
	l := &list{root: root, fileName: fileName, file: file, names: map[string]string{}}
	for raw := range bytes.Lines(text) {
		// A line that a full disk cut short names no file that was made.
		var entry line
		if json.Unmarshal(raw, &entry) == nil && (entry.File == "" || fs.ValidPath(entry.File)) {
			l.apply(entry)
		}
	}
	return l, nil
}

func (l *list) apply(entry line) {
	if entry.File == "" {
		delete(l.names, entry.URL)
	} else {
		l.names[entry.URL] = entry.File
	}
}

func (l *list) set(url, name string) error {
	entry := line{url, name}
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
	for _, url := range slices.Sorted(maps.Keys(l.names)) {
		_ = encoder.Encode(line{url, l.names[url]}) // A buffer takes everything.
	}
	return l.replaceFile(l.fileName, text.Bytes())
}

// replaceFile goes by way of a temporary file beside the list, so that neither a kill nor a full disk leaves half a file.
func (l *list) replaceFile(name string, data []byte) error {
	temporary := l.fileName + ".new"
	err := l.root.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = l.root.Rename(temporary, name)
	}
	if err != nil {
		_ = l.root.Remove(temporary) // The first error says more.
	}
	return err
}
