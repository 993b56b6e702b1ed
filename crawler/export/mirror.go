package export

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Mirror is a folder of ordinary files, whose links work from the disk.
var Mirror = &Format{Name: "mirror", needs: needs{bodies: true}, folder: newMirror}

// A mirror makes a file of each reply. Only at the end is it known what was copied, so the files that have references
// wait on the disk until then. No body stays in memory. All maps go by a URL's key.
type mirror struct {
	files     *pageFiles
	documents map[string]*document
	redirects map[string]string
	// clean takes out of a URL what the crawl took out.
	clean func(weburl.URL) weburl.URL
	// policy is the tag that each page begins with.
	policy string
	// missing has the URLs that pages need, and that have no file.
	missing map[string]bool
	// first is the key of the first page among those nearest to a seed.
	first      string
	firstDepth int
}

// A document is a file with references.
type document struct {
	url  weburl.URL
	kind kind
	// charset is the one in which it came, or that of the page which needs it. It is nil for UTF-8.
	charset  encoding.Encoding
	rendered bool
}

func newMirror(files *pageFiles, l layout) writer {
	m := &mirror{
		files: files, clean: l.crawl.Clean, documents: map[string]*document{}, redirects: map[string]string{}, missing: map[string]bool{},
		policy: policyTag(l.features.Assets),
	}
	files.relink = m.relink
	return m
}

func (m *mirror) Write(r crawler.Record) error {
	key := weburl.URL(r.URL).Key()
	switch {
	case r.Method != "" && r.HasContent():
		return leaveOut(fmt.Errorf("it answers a %s request, and no link can lead to that", r.Method))
	case r.Method != "":
		return nil
	case r.HasContent() && r.Header == nil:
		return m.files.leaveOut(key, &r, errNotKept)
	case r.HasContent():
		return m.copy(key, &r)
	case r.Outcome == crawler.Redirect && r.Location != "":
		m.redirects[key] = m.clean(weburl.URL(r.Location)).Key()
	}
	return m.files.drop(key, &r)
}

func (m *mirror) copy(key string, r *crawler.Record) error {
	extension := extensionFor(requested(r), mediaTypeOf(r))
	d := &document{url: requested(r), kind: kindOf(extension), rendered: r.DOM != nil}
	if r.From != "" {
		if user := m.documents[weburl.URL(r.From).Key()]; user != nil {
			d.charset = user.charset
		}
	}
	made := file{extension: extension, data: packedIfNamedSo(d.decode(r), extension), hasReferences: d.kind.hasReferences()}
	if made.hasReferences {
		m.documents[key] = d
	}
	if d.kind.isPage() {
		made.digest = wordsDigest(made.data)
	} else {
		made.digest = bytesDigest(made.data)
	}
	if d.kind.isPage() && !r.Asset && (m.first == "" || r.Depth < m.firstDepth) {
		m.first, m.firstDepth = key, r.Depth
	}
	return m.files.put(key, r, made)
}

// wordsDigest goes by a page's text alone, since its markup may differ from one reply to the next.
func wordsDigest(page []byte) digest {
	var words []byte
	tokens, isShown := html.NewTokenizer(bytes.NewReader(bytes.TrimPrefix(page, []byte(bom)))), true
	for token := tokens.Next(); token != html.ErrorToken; token = tokens.Next() {
		if token == html.TextToken && isShown {
			words = append(words, bytes.TrimSpace(tokens.Raw())...)
		}
		name, _ := tokens.TagName()
		isShown = token != html.StartTagToken || !slices.Contains([]string{"script", "style", "title"}, string(name))
	}
	return bytesDigest(words)
}

func (m *mirror) Close() error {
	report := m.files.report
	for _, url := range slices.Sorted(maps.Keys(m.missing)) {
		report.Missing.add(url, nil)
	}
	if name := m.files.folder.Name(m.first); name != "" {
		report.Start = m.files.pathOf(name)
	}
	return nil
}

// maxRedirects is more than a crawl follows, and ends a loop.
const maxRedirects = 20

// fileOf returns the name of the file that a URL and its route lead to, or "". A file of an earlier run counts.
func (m *mirror) fileOf(url weburl.URL, route string) string {
	key := (m.clean(url) + weburl.URL(route)).Key()
	for range maxRedirects {
		if name := m.files.folder.Name(key); name != "" || m.redirects[key] == "" {
			return name
		}
		key = m.redirects[key]
	}
	return ""
}
