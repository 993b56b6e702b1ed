package inspect

import (
	"cmp"
	"strings"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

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
			details.External = append(details.External, p.URL.Shorten(target))
			continue
		}
		fragment, _, _ = strings.Cut(fragment, ":~:")
		if needsAnchor(fragment) && (target != p.URL || !details.Anchors.Answer(fragment)) {
			url := p.URL.Shorten(target)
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

// hyperlinks leaves out the links to places on the page itself.
func (p *Page) hyperlinks(links []link) stored.Hyperlinks {
	var list []stored.Hyperlink
	listed := map[stored.Hyperlink]bool{}
	for _, l := range links {
		target, err := p.Base.Resolve(l.href, p.Charset)
		if err != nil || target == p.URL && strings.Contains(l.href, "#") {
			continue
		}
		text := cmp.Or(clip(string(l.text), maxLinkText), clip(l.alt, maxLinkText))
		if row := (stored.Hyperlink{URL: p.URL.Shorten(target), Text: text, Rel: clip(l.rel, maxLinkText)}); !listed[row] {
			list, listed[row] = append(list, row), true
		}
	}
	return stored.NewHyperlinks(list)
}

// lateLinks returns the URLs in scope that a bot which stops at [stored.FetchLimit] does not find on the page.
func (p *Page) lateLinks(links []link) (late []string) {
	if len(links) == 0 || links[len(links)-1].offset <= stored.FetchLimit {
		return nil
	}
	seen := map[weburl.URL]bool{}
	for _, l := range links {
		target, err := p.Base.Resolve(l.href, p.Charset)
		if err == nil && !seen[target] && l.offset > stored.FetchLimit && p.InScope(target) {
			late = append(late, p.URL.Shorten(target))
		}
		seen[target] = true
	}
	return late
}
