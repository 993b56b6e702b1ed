package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/folder"
	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

const generator = "mannerbot"

// frontMatter heads a page's file. It holds no time, so that the file changes only when the page does.
type frontMatter struct {
	URL         string `yaml:"url"`
	Title       string `yaml:"title,omitempty"`
	Description string `yaml:"description,omitempty"`
	Lang        string `yaml:"lang,omitempty"`
	Canonical   string `yaml:"canonical,omitempty"`
	Hash        string `yaml:"hash"`
	Generator   string `yaml:"generator"`
}

// A markdownFolder writes a file for each page.
type markdownFolder struct {
	root  *os.Root
	files *folder.Folder
	warn  func(message string)
	// posts counts the records of each URL that were no GET: they differ by a body that the record does not hold.
	posts map[string]int
}

func newMarkdownFolder(root *os.Root, options Options) (Writer, error) {
	files, err := folder.Open(root, "markdown")
	if err != nil {
		return nil, err
	}
	return &markdownFolder{root: root, files: files, warn: options.Warn, posts: map[string]int{}}, nil
}

func (f *markdownFolder) Close() error {
	f.files.ReportRemovals(f.warn)
	return f.files.Close()
}

func (f *markdownFolder) Write(r crawler.Record) error {
	key := r.URL
	if r.Method != "" {
		f.posts[r.URL]++
		key = fmt.Sprintf("%s %s %d", r.URL, r.Method, f.posts[r.URL])
	}
	switch {
	case IsPage(&r):
		return f.put(key, &r)
	case (HasContent(&r) || ContentEnded(&r)) && !f.isTakenOver(key):
		return f.files.Remove(key)
	}
	return nil
}

func (f *markdownFolder) put(key string, r *crawler.Record) error {
	if r.TextError != "" {
		return LeftOut(errors.New(r.TextError))
	}
	if f.isTakenOver(key) {
		name := filepath.Join(f.root.Name(), f.files.Lookup(key))
		return LeftOut(fmt.Errorf("%s is no longer the file that mannerbot wrote: move it away, and run again", name))
	}
	head, err := yaml.Marshal(frontMatter{
		URL: r.URL, Title: plain.Printable(r.Title), Description: plain.Printable(r.Description), Lang: plain.Printable(r.Lang),
		Canonical: r.Canonical, Hash: r.Hash, Generator: generator,
	})
	if err != nil {
		return LeftOut(err)
	}
	name, err := f.files.Name(key, ".md")
	if err != nil {
		return err
	}
	return f.files.Write(name, fmt.Appendf(nil, "---\n%s---\n\n%s\n", head, plain.Printable(r.Text)))
}

// isTakenOver reports whether something else has taken the place of a page's file, such as the user's own text.
func (f *markdownFolder) isTakenOver(key string) bool {
	name := f.files.Lookup(key)
	if name == "" {
		return false
	}
	info, err := f.root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return !errors.Is(err, fs.ErrNotExist)
	}
	document, err := f.root.ReadFile(name)
	// A crash of the machine can leave a new file empty.
	return err != nil || len(document) > 0 && !isOurs(document)
}

func isOurs(document []byte) bool {
	head, _, _ := bytes.Cut(document, []byte("\n---"))
	var matter frontMatter
	return yaml.Unmarshal(head, &matter) == nil && matter.Generator == generator
}
