// Package inspect reads from a page the facts that an audit needs. It does no I/O.
package inspect

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A Page is a reply with a 2xx status.
type Page struct {
	// Base is what the page's relative links are resolved against.
	URL, Base weburl.URL
	Header    http.Header
	// Text is the page as HTML in UTF-8: after its scripts have run, if it was rendered.
	Text []byte
	// Raw is what the server sent, in UTF-8, and Requested the URLs that the browser asked for, blocked ones too.
	// Both are nil unless the page was rendered.
	Raw       []byte
	Requested []string
	Charset   encoding.Encoding
	// Document has read Text, with its resources. It is nil if the reply is not HTML, and then only Header is read.
	Document    *scan.Document
	InScope     func(weburl.URL) bool
	IsRobotsTag func(name string) bool
}

var adMarkers = [][]byte{[]byte("adsbygoogle"), []byte("pagead2.googlesyndication.com"), []byte("google_ad_client")}

// Read adds a page's facts. It keeps nothing that aliases the page.
func Read(page Page, facts *stored.Facts) {
	declared := page.headerCanonicals()
	if page.Document == nil {
		if declared != nil {
			facts.Details = &stored.Details{}
			page.readCanonicals(declared, facts)
		}
		return
	}
	shown := readOutline(page.Text)
	facts.Details = &stored.Details{Anchors: stored.NewAnchors(shown.anchors)}
	details := facts.Details
	details.Content, details.Words = shown.content()
	details.NotFound = page.saysNotFound(shown)
	declared = append(page.resolveCanonicals(shown.canonicals), declared...)
	if page.Raw == nil {
		details.Shell = NeedsScripts(page.Text)
	} else {
		sent := readOutline(page.Raw)
		details.Shell, details.RawWords, details.RenderedWords = NeedsScripts(page.Raw), sent.all.words, shown.all.words
		declared = append(declared, page.resolveCanonicals(sent.canonicals)...)
	}
	facts.Ads = hasAds(page.Text) || hasAds(page.Raw)
	page.readCanonicals(declared, facts)
	page.readTags(facts)
	page.readResources(facts)
	page.readLinks(details)
}

// ReadMissing adds the facts of an HTML page in UTF-8 that came with 404 or 410, so that an audit knows it again under a 200.
func ReadMissing(text []byte, facts *stored.Facts) {
	facts.Details = &stored.Details{}
	facts.Details.Content, facts.Details.Words = readOutline(text).content()
}

func hasAds(text []byte) bool {
	return slices.ContainsFunc(adMarkers, func(marker []byte) bool { return bytes.Contains(text, marker) })
}

func (p *Page) readTags(facts *stored.Facts) {
	for _, meta := range p.Document.Metas {
		if p.IsRobotsTag(meta.Name) && (!meta.HasContent || meta.Unclosed || meta.OutsideHead) {
			facts.FaultyTags = append(facts.FaultyTags, stored.Meta{
				Name: meta.Name, Content: meta.Content, NoContent: !meta.HasContent, Unclosed: meta.Unclosed, OutsideHead: meta.OutsideHead,
			})
		}
	}
}

func (p *Page) readResources(facts *stored.Facts) {
	seen := map[weburl.URL]bool{p.URL: true}
	add := func(kind, href string) {
		u, err := p.Base.Resolve(href, p.Charset)
		if err != nil || seen[u] || strings.TrimSpace(href) == "" {
			return
		}
		seen[u] = true
		resource := stored.Resource{Kind: kind, URL: p.shorten(u)}
		if u.Host() == p.URL.Host() || p.InScope(u) {
			facts.Resources = append(facts.Resources, resource)
		} else {
			facts.Details.Foreign = append(facts.Details.Foreign, resource)
		}
	}
	for _, resource := range p.Document.Resources {
		add(resource.Kind, resource.Href)
	}
	for _, href := range assets.InHTML(p.Text) {
		add(kindByName(href), href)
	}
	for _, url := range p.Requested {
		add(stored.Requested, url)
	}
}

// kindByName sorts what a page needs besides its plain tags. Fonts, icons and films count as images: no text depends on them.
func kindByName(href string) string {
	name, _, _ := strings.Cut(href, "?")
	switch strings.ToLower(path.Ext(name)) {
	case ".css":
		return scan.Stylesheet
	case ".js", ".mjs":
		return scan.Script
	}
	return scan.Image
}

// readLinks notes what the crawl's own list of links leaves out: their fragments, and those that lead out of scope.
func (p *Page) readLinks(details *stored.Details) {
	details.Fragments = map[string][]string{}
	for _, link := range p.Document.Links {
		href, fragment, _ := strings.Cut(strings.TrimSpace(string(link.Href)), "#")
		target, err := p.Base.Resolve(href, p.Charset)
		if err != nil {
			continue
		}
		if target != p.URL && !p.InScope(target) {
			details.External = append(details.External, p.shorten(target))
			continue
		}
		fragment, _, _ = strings.Cut(fragment, ":~:")
		if needsAnchor(fragment) && (target != p.URL || !details.Anchors.Answer(fragment)) {
			url := p.shorten(target)
			details.Fragments[url] = append(details.Fragments[url], fragment)
		}
	}
	details.External = distinct(details.External)
	for url, fragments := range details.Fragments {
		details.Fragments[url] = distinct(fragments)
	}
}

// needsAnchor is false for the top of a page, and for the routes of a script.
func needsAnchor(fragment string) bool {
	return fragment != "" && fragment[0] != '!' && fragment[0] != '/' && !strings.EqualFold(fragment, "top") &&
		len(fragment) <= weburl.MaxLength
}

// shorten returns a URL as facts hold it: one on the page's own origin is only its path.
func (p *Page) shorten(u weburl.URL) string {
	u = u[:min(len(u), weburl.MaxLength+1)]
	if u.Origin() == p.URL.Origin() {
		return u.Path()
	}
	return string(u)
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
