// Package inspect reads from a page the facts that an audit needs. It does no I/O.
package inspect

import (
	"bytes"
	"cmp"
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
	page.Base = cmp.Or(page.Base, page.URL)
	header, details := page.readHeader(), &stored.Details{Version: stored.DetailsVersion}
	if page.Document == nil {
		if header.canonicals != nil || header.alternates != nil {
			facts.Details = details
			page.readCanonicals(header.canonicals, facts)
			page.readAlternates(header.alternates, details)
		}
		return
	}
	shown := readOutline(page.Text)
	sent := shown
	if page.Raw == nil {
		details.Shell = NeedsScripts(page.Text)
	} else {
		sent = readOutline(page.Raw)
		details.Shell, details.RawWords, details.RenderedWords = NeedsScripts(page.Raw), sent.all.words, shown.all.words
	}
	facts.Details, facts.Ads = details, hasAds(page.Text) || hasAds(page.Raw)
	details.Anchors = stored.NewAnchors(shown.anchors)
	details.Content, details.Words = shown.content()
	details.NotFound, details.Login = page.saysNotFound(shown), shown.hasPassword && shown.chosen().prose <= littleProse
	details.Title, details.Description = clip(page.Document.Title, maxTitle), clip(shown.head.description, maxTitle)
	details.IgnoredCanonical = shown.head.ignoredCanonical
	if href := cmp.Or(header.refresh, sent.head.refresh); href != "" {
		if target, err := page.Base.Resolve(href, page.Charset); err == nil && target != page.URL {
			details.Refresh = page.URL.Shorten(target)
		}
	}
	page.readCanonicals(slices.Concat(shown.head.canonicals, header.canonicals, sent.head.canonicals), facts)
	page.readAlternates(slices.Concat(shown.head.alternates, header.alternates), details)
	page.readTags(facts)
	page.readResources(facts)
	page.readLinks(details)
	details.Hyperlinks, details.LateLinks = page.hyperlinks(shown.links), page.lateLinks(sent.links)
}

// The lengths in bytes at which texts are cut.
const maxTitle, maxLinkText = 1 << 10, 200

// clip returns text on one line, and no longer than most bytes.
func clip(text string, most int) string {
	text = strings.Join(strings.Fields(text), " ")
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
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
		resource := stored.Resource{Kind: kind, URL: p.URL.Shorten(u)}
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

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
