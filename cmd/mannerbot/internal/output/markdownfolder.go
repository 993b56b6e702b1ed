package output

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/crawler"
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

// A markdownFolder writes a file for each page. It replaces or removes a file only if that file's front matter
// names this program and the page's URL. It keeps no list of its own, which a crash could leave out of step.
type markdownFolder struct {
	root *os.Root
	// posts counts the records of each URL that were no GET: they differ by a body that the record does not hold.
	posts map[string]int
}

func newMarkdownFolder(root *os.Root, _ Options) (Writer, error) {
	return &markdownFolder{root: root, posts: map[string]int{}}, nil
}

func (f *markdownFolder) Close() error { return nil }

func (f *markdownFolder) Write(r crawler.Record) error {
	variant := ""
	if r.Method != "" {
		f.posts[r.URL]++
		variant = fmt.Sprint(r.Method, f.posts[r.URL])
	}
	name := pageName(r.URL, variant)
	switch {
	case IsPage(&r):
		return f.put(name, &r)
	case HasContent(&r), ContentEnded(&r):
		return f.remove(name, r.URL)
	}
	return nil
}

func (f *markdownFolder) put(name string, r *crawler.Record) error {
	if r.TextError != "" {
		return LeftOut(errors.New(r.TextError))
	}
	head, err := yaml.Marshal(frontMatter{
		URL: r.URL, Title: printable(r.Title), Description: printable(r.Description), Lang: printable(r.Lang),
		Canonical: r.Canonical, Hash: r.Hash, Generator: generator,
	})
	if err != nil {
		return LeftOut(err)
	}
	document := fmt.Appendf(nil, "---\n%s---\n\n%s\n", head, printable(r.Text))
	old, err := f.readOwn(name, r.URL)
	if err != nil || bytes.Equal(old, document) {
		return err
	}
	return f.replace(name, document)
}

func (f *markdownFolder) remove(name, url string) error {
	old, err := f.readOwn(name, url)
	if _, foreign := errors.AsType[*PageError](err); foreign {
		return nil
	}
	if old == nil {
		return err
	}
	return f.root.Remove(name)
}

// readOwn returns our file for a URL, or nil if its name is free. Anything else in the way, a link too, is a [*PageError].
func (f *markdownFolder) readOwn(name, url string) ([]byte, error) {
	reached := ""
	for part := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, part)
		info, err := f.root.Lstat(reached)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case reached == name && !info.Mode().IsRegular(), reached != name && !info.IsDir():
			return nil, f.inTheWay(reached)
		}
	}
	document, err := f.root.ReadFile(name)
	if errors.Is(err, fs.ErrPermission) || err == nil && !isOwn(document, url) {
		return nil, f.inTheWay(name)
	}
	return document, err
}

func (f *markdownFolder) inTheWay(name string) error {
	return LeftOut(fmt.Errorf("%s is in the way, and mannerbot did not write it: move it, and run again", path.Join(f.root.Name(), name)))
}

func isOwn(document []byte, url string) bool {
	head, _, _ := bytes.Cut(document, []byte("\n---"))
	var matter frontMatter
	return yaml.Unmarshal(head, &matter) == nil && matter.Generator == generator && matter.URL == url
}

// replace goes by way of a temporary file, so that neither a crash nor a full disk leaves half a page.
func (f *markdownFolder) replace(name string, document []byte) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temporary := ".mannerbot-" + rand.Text() + ".tmp"
	err := f.root.WriteFile(temporary, document, 0o666)
	if err == nil {
		err = f.root.Rename(temporary, name)
	}
	if err != nil {
		_ = f.root.Remove(temporary) // The first error says more.
	}
	return err
}
