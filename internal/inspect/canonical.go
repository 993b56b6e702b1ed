package inspect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxCanonicals is how many different declarations of a page are kept. Two are a mistake already.
const maxCanonicals = 4

// A declaration is one naming of a canonical URL. Its url is empty if href is no web URL.
type declaration struct {
	href string
	url  weburl.URL
}

var (
	// One value of a Link header, and one of its parameters (RFC 8288).
	linkValue     = regexp.MustCompile(`<([^>]*)>((?:[^",]|"(?:[^"\\]|\\.)*")*)`)
	linkParameter = regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;]*)`)
)

func (p *Page) headerCanonicals() (declared []declaration) {
	for _, line := range p.Header.Values("Link") {
		for _, link := range linkValue.FindAllStringSubmatch(line, -1) {
			if isCanonical(relation(link[2])) {
				url, _ := p.URL.Resolve(link[1], nil)
				declared = append(declared, declaration{link[1], url})
			}
		}
	}
	return declared
}

func relation(parameters string) string {
	for _, parameter := range linkParameter.FindAllStringSubmatch(parameters, -1) {
		if strings.EqualFold(parameter[1], "rel") {
			return strings.Trim(parameter[2], `"' `)
		}
	}
	return ""
}

func isCanonical(rel string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(rel)), "canonical")
}

func (p *Page) resolveCanonicals(hrefs []string) (declared []declaration) {
	for _, href := range hrefs {
		url, _ := p.Base.Resolve(href, p.Charset)
		declared = append(declared, declaration{href, url})
	}
	return declared
}

// readCanonicals takes the first web URL as the page's canonical one.
func (p *Page) readCanonicals(declared []declaration, facts *stored.Facts) {
	var keys, urls []string
	for _, d := range declared {
		switch {
		case d.url == "":
			facts.Details.BadCanonical = strings.ToValidUTF8(d.href[:min(len(d.href), weburl.MaxLength)], "")
		case len(keys) < maxCanonicals && !slices.Contains(keys, d.url.Key()):
			keys, urls = append(keys, d.url.Key()), append(urls, p.shorten(d.url))
		}
	}
	if len(urls) > 0 {
		facts.Canonical = urls[0]
	}
	if len(urls) > 1 {
		facts.Details.Canonicals = urls
	}
}
