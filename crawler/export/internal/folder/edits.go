package folder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// A State is what has become of a URL's file since it was written.
type State int

// Edited is any file that is not as it was written, and anything else that has its name.
const (
	Absent State = iota
	Intact
	Edited
)

// ErrEdited is the error for a change to a file that is [Edited].
var ErrEdited = errors.New("the file has been edited")

// maxTextBytes bounds a file that is read whole to compare it as text.
const maxTextBytes = 16 << 20

func sumOf(data []byte) string { return strconv.FormatUint(xxhash.Sum64(data), 16) }

// State reads a URL's file.
func (f *Folder) State(url string) State {
	state, _ := f.inspect(url)
	return state
}

// Obstacle says why an [Edited] file cannot be changed: a [*LinkError], or else [ErrEdited].
func (f *Folder) Obstacle(url string) error {
	for parent := path.Dir(f.Name(url)); parent != "."; parent = path.Dir(parent) {
		if err := f.checkFolder(parent); err != nil {
			return err
		}
	}
	return ErrEdited
}

// Holds reports whether the data is what was last written for a URL.
func (f *Folder) Holds(url string, data []byte) bool { return f.Entry(url).Sum == sumOf(data) }

// inspect also returns the sum of an intact file.
func (f *Folder) inspect(url string) (State, string) {
	entry := f.Entry(url)
	if entry.File == "" {
		return Absent, ""
	}
	info, err := f.root.Lstat(entry.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Absent, ""
	case err != nil || !info.Mode().IsRegular():
		return Edited, ""
	case info.Size() == 0:
		// A crash of the machine can leave a new file empty.
		return Absent, sumOf(nil)
	}
	sum, err := f.sumOfFile(entry.File)
	// An earlier release listed no sums. Only its Markdown files show whether they have been edited.
	if err == nil && (entry.wrote(sum) || entry.Sum == "" && path.Ext(entry.File) != ".md") {
		return Intact, sum
	}
	if err != nil || info.Size() > maxTextBytes {
		return Edited, ""
	}
	// Git or an editor on Windows may have changed the line ends, and nothing else.
	text, err := f.root.ReadFile(entry.File)
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	if err == nil && (entry.wrote(sumOf(text)) || entry.Sum == "" && hasOwnHash(text)) {
		return Intact, sumOf(text)
	}
	return Edited, ""
}

func (f *Folder) sumOfFile(name string) (string, error) {
	file, err := f.root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := xxhash.New()
	_, err = io.Copy(sum, file)
	return strconv.FormatUint(sum.Sum64(), 16), err
}

func (e Entry) wrote(sum string) bool { return sum == e.Sum || sum == e.Was }

// hasOwnHash reports whether a Markdown file's text is the one whose hash its front matter gives.
func hasOwnHash(text []byte) bool {
	head, body, _ := bytes.Cut(text, []byte("\ngenerator: mannerbot\n---\n\n"))
	return bytes.Contains(head, fmt.Appendf(nil, "%x", sha256.Sum256(bytes.TrimSuffix(body, []byte("\n")))))
}
