// Package mirror writes a crawl as files whose links work from the disk.
package mirror

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/folder"
	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Format is the mirror.
var Format = output.Format{Name: "mirror", Bodies: true, Folder: open}

// A mirror writes each file as it comes. Only at the end is it known what was copied, so Close reads the files
// that have references back from the disk, and rewrites them. No body stays in memory. All maps go by a URL's key.
type mirror struct {
	root      *os.Root
	files     *folder.Folder
	warn      func(message string)
	documents map[string]*document
	redirects map[string]string
	// clean takes out of a URL what the crawl took out.
	clean func(weburl.URL) weburl.URL
	// missing has the URLs that pages need, and that have no file.
	missing map[string]bool
	// first is the name of the first page among those nearest to a seed.
	first      string
	firstDepth int
}

// A document is a file with references.
type document struct {
	url  weburl.URL
	name string
	kind kind
	// charset is the one in which it came, or that of the page which needs it. It is nil for UTF-8.
	charset  encoding.Encoding
	rendered bool
}

func open(root *os.Root, options output.Options) (output.Writer, error) {
	files, err := folder.Open(root, "mirror")
	if err != nil {
		return nil, err
	}
	crawl := stored.Settings{IgnoreParams: options.IgnoreParams}
	return &mirror{
		root: root, files: files, warn: options.Warn, clean: crawl.Clean,
		documents: map[string]*document{}, redirects: map[string]string{}, missing: map[string]bool{},
	}, nil
}

func (m *mirror) Write(r crawler.Record) error {
	if r.Method != "" {
		if output.HasContent(&r) {
			return output.LeftOut(fmt.Errorf("it answers a %s request, and no link can lead to that", r.Method))
		}
		return nil
	}
	key := weburl.URL(r.URL).Key()
	if r.Outcome == crawler.Redirect && r.Location != "" {
		m.redirects[key] = m.clean(weburl.URL(r.Location)).Key()
	}
	if output.ContentEnded(&r) {
		delete(m.documents, key)
		return m.files.Remove(key)
	}
	if !output.HasContent(&r) || r.Header == nil {
		return output.MissingBody(&r)
	}
	return m.copy(key, &r)
}

func (m *mirror) copy(key string, r *crawler.Record) error {
	url, _, _ := strings.Cut(r.URL, "#")
	extension := extensionFor(weburl.URL(url), mediaTypeOf(r))
	name, err := m.files.Name(key, extension)
	if err != nil {
		return err
	}
	d := &document{url: weburl.URL(url), name: name, kind: kindOf(extension), rendered: r.DOM != nil}
	if r.From != "" {
		if user := m.documents[weburl.URL(r.From).Key()]; user != nil {
			d.charset = user.charset
		}
	}
	if d.kind.hasReferences() {
		m.documents[key] = d
	}
	if d.kind.isPage() && !r.Asset && (m.first == "" || r.Depth < m.firstDepth) {
		m.first, m.firstDepth = name, r.Depth
	}
	return m.files.Write(name, d.decode(r))
}

func (m *mirror) Close() error {
	err := errors.Join(m.rewriteAll(), m.files.Close())
	if err != nil {
		return err
	}
	m.files.ReportRemovals(m.warn)
	if len(m.missing) > 0 {
		m.warn(fmt.Sprintf("The mirror lacks %d of the files that its pages need, such as %s. "+
			"They take --assets, and then their records say why. Ads and analytics are never fetched.", len(m.missing),
			slices.Min(slices.Collect(maps.Keys(m.missing)))))
	}
	if m.first != "" {
		m.warn("The mirror starts at " + filepath.Join(m.root.Name(), m.first))
	}
	return nil
}

func (m *mirror) rewriteAll() error {
	for _, d := range m.documents {
		text, err := m.root.ReadFile(d.name)
		if err != nil {
			return err
		}
		if err := m.files.Write(d.name, m.rewrite(d, text)); err != nil {
			return err
		}
	}
	return nil
}

// maxRedirects is more than a crawl follows, and ends a loop.
const maxRedirects = 20

// fileOf returns the name of the file that a URL and its route lead to, or "". A file of an earlier run counts.
func (m *mirror) fileOf(url weburl.URL, route string) string {
	key := (m.clean(url) + weburl.URL(route)).Key()
	for range maxRedirects {
		if name := m.files.Lookup(key); name != "" || m.redirects[key] == "" {
			return name
		}
		key = m.redirects[key]
	}
	return ""
}
