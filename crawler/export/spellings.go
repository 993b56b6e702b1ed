package export

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxSpellings bounds those of one URL, for a site that puts a new session id into every page's links.
const maxSpellings = 100

// spellings are the ways in which an archive's pages write each URL. A crawl fetches only the first that it meets,
// but a replay looks for the very one that the browser asks for.
type spellings struct {
	// clean takes out of a URL what the crawl took out.
	clean func(weburl.URL) weburl.URL
	// plain has the hashes of the keys that a page writes as they are, which most are. others has the rest, by their keys.
	plain  map[uint64]struct{}
	others map[string][]string
}

func newSpellings(l layout) *spellings {
	return &spellings{clean: l.crawl.Clean, plain: map[uint64]struct{}{}, others: map[string][]string{}}
}

func (s *spellings) keyOf(url weburl.URL) string { return s.clean(url).Key() }

// read notes the references of a reply.
func (s *spellings) read(r *crawler.Record) {
	base := requested(r)
	var charset encoding.Encoding
	note := func(reference string) string {
		if target, err := base.Resolve(reference, charset); err == nil {
			s.add(s.keyOf(target), asBrowserAsks(base, reference, target))
		}
		return reference
	}
	switch {
	case r.Outcome == crawler.Redirect && !r.HasContent():
		note(r.Header.Get("Location"))
	case r.ContentType == "text/css":
		assets.RewriteCSS(assets.Decode(r.Body, r.Header.Get("Content-Type"), nil), note)
	case scan.IsHTML(r.ContentType):
		var text []byte
		text, charset = scan.Page(r.Header, r.Body)
		base = baseOf(base, text, r.ContentType != "text/html", charset)
		assets.RewriteHTML(text, note, note, nil)
		assets.RewriteHTML(r.DOM, note, note, nil)
	}
}

// asBrowserAsks leaves the characters as they are that a crawl must escape, such as the last of "100%".
func asBrowserAsks(base weburl.URL, reference string, target weburl.URL) string {
	if strings.ContainsAny(reference, "%|^") {
		if parsed, err := whatwg.ParseRef(string(base), reference); err == nil {
			return target.Origin() + parsed.Pathname() + parsed.Search()
		}
	}
	return string(target)
}

func (s *spellings) add(key, spelling string) {
	if spelling == key {
		s.plain[xxhash.Sum64String(key)] = struct{}{}
	} else if known := s.others[key]; len(known) < maxSpellings && !slices.Contains(known, spelling) {
		s.others[key] = append(known, spelling)
	}
}

// missing yields each spelling under which an archive lacks one of its captures, which are given by their URLs.
func (s *spellings) missing(captures map[string]*capture) iter.Seq2[string, *capture] {
	return func(yield func(string, *capture) bool) {
		for _, url := range slices.Sorted(maps.Keys(captures)) {
			key := s.keyOf(weburl.URL(url))
			all := s.others[key]
			if _, ok := s.plain[xxhash.Sum64String(key)]; ok {
				all = append(all, key)
			}
			for _, spelling := range all {
				if captures[spelling] == nil && !yield(spelling, captures[url]) {
					return
				}
			}
		}
	}
}
