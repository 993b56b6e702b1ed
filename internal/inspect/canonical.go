package inspect

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxCanonicals is how many different declarations of a page are kept. Two are a mistake already.
const maxCanonicals = 4

// maxAlternates is more than any site has languages and regions.
const maxAlternates = 1000

var (
	// One value of a Link header, and one of its parameters (RFC 8288).
	linkValue     = regexp.MustCompile(`<([^>]*)>((?:[^",]|"(?:[^"\\]|\\.)*")*)`)
	linkParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)`)
)

// readHeader returns what the reply's header says in place of the page's head, with absolute hrefs.
func (p *Page) readHeader() (h head) {
	absolute := func(href string) string {
		url, _ := p.URL.Resolve(href, nil)
		return cmp.Or(string(url), href)
	}
	for _, line := range p.Header.Values("Link") {
		for _, link := range linkValue.FindAllStringSubmatch(line, -1) {
			h.readLink(&tag{href: absolute(link[1]), rel: parameter(link[2], "rel"), hreflang: parameter(link[2], "hreflang")})
		}
	}
	if target := instantRefresh(p.Header.Get("Refresh")); target != "" {
		h.refresh = absolute(target)
	}
	return h
}

// HeaderCanonical returns the canonical URL that the Link header of a URL's reply gives, or "".
func HeaderCanonical(url weburl.URL, header http.Header) string {
	if header["Link"] == nil {
		return ""
	}
	return cmp.Or((&Page{URL: url, Header: header}).readHeader().canonicals...)
}

func parameter(parameters, name string) string {
	for _, parameter := range linkParameter.FindAllStringSubmatch(parameters, -1) {
		if strings.EqualFold(parameter[1], name) {
			return strings.Trim(parameter[2], `"' `)
		}
	}
	return ""
}

// readAlternates keeps those that are web URLs.
func (p *Page) readAlternates(alternates []stored.Alternate, details *stored.Details) {
	for _, alternate := range alternates[:min(len(alternates), maxAlternates)] {
		if url, err := p.Base.Resolve(alternate.URL, p.Charset); err == nil {
			details.Alternates = append(details.Alternates, stored.Alternate{Lang: clip(alternate.Lang, maxLinkText), URL: p.URL.Shorten(url)})
		}
	}
}

// readCanonicals takes the first web URL as the page's canonical one.
func (p *Page) readCanonicals(hrefs []string, facts *stored.Facts) {
	var keys, urls []string
	for _, href := range hrefs {
		switch url, err := p.Base.Resolve(href, p.Charset); {
		case err != nil:
			facts.Details.BadCanonical = clip(href, weburl.MaxLength)
		case len(keys) < maxCanonicals && !slices.Contains(keys, url.Key()):
			keys, urls = append(keys, url.Key()), append(urls, p.URL.Shorten(url))
		}
	}
	if len(urls) > 0 {
		facts.Canonical = urls[0]
	}
	if len(urls) > 1 {
		facts.Details.Canonicals = urls
	}
}
