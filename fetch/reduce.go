package fetch

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/robots"
)

// reduce takes from a reply what the page asks the agent not to use, because colly cannot skip its callbacks.
func reduce(response *http.Response, agent robots.Agent) (*http.Response, error) {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	header := response.Header
	contentType := strings.ToLower(cmp.Or(header.Get("Content-Type"), http.DetectContentType(body)))
	// These are colly's own tests for what it parses.
	isHTML := strings.Contains(contentType, "html")
	isXML := strings.Contains(contentType, "xml") || strings.HasSuffix(strings.TrimSuffix(strings.ToLower(response.Request.URL.Path), ".gz"), ".xml")

	page := scan.Document{XHTML: strings.Contains(contentType, "xhtml")}
	var text []byte
	if isHTML {
		text, _ = scan.UTF8(body, header.Get("Content-Type"))
		page.Read(text)
	}
	tags := robots.HeaderTags(header)
	for _, meta := range page.Metas {
		tags = append(tags, robots.Tag{Name: meta.Name, Content: meta.Content})
	}
	says := agent.Directives(tags)
	if says.NoFollow {
		page.Links = nil
		header.Del("Link")
		header.Del("Refresh")
		header.Add("X-Robots-Tag", "nofollow")
	}
	if says.NoIndex {
		header.Add("X-Robots-Tag", "noindex")
	}

	replace := func(reduced []byte, contentType string) {
		body, response.ContentLength, response.Uncompressed = reduced, int64(len(reduced)), true
		header.Set("Content-Type", contentType)
		header.Del("Content-Length")
		header.Del("Content-Encoding")
	}
	const asHTML, asXML = "text/html; charset=utf-8", "application/xml; charset=utf-8"
	switch {
	case len(body) == 0 || !says.NoIndex && !says.NoFollow:
	case isHTML && says.NoIndex:
		replace(onlyLinks(&page), asHTML)
	case isHTML:
		replace(withoutLinks(text), asHTML)
	case isXML && says.NoFollow:
		// Any text in XML may be a link.
		replace(onlyListed(nil), asXML)
	case isXML:
		replace(onlyListed(body), asXML)
	case says.NoIndex:
		replace(nil, contentType)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// onlyLinks returns a page that has an empty anchor for each link, and nothing else.
func onlyLinks(page *scan.Document) []byte {
	out := []byte("<!DOCTYPE html>\n")
	if page.Base != "" {
		out = fmt.Appendf(out, "<base href=\"%s\">\n", html.EscapeString(page.Base))
	}
	for _, link := range page.Links {
		rel := ""
		if link.Nofollow {
			rel = ` rel="nofollow"`
		}
		out = fmt.Appendf(out, "<a href=\"%s\"%s></a>\n", html.EscapeString(string(link.Href)), rel)
	}
	return out
}

// onlyListed returns a sitemap with the URLs of a sitemap or a feed. Sitemaps often say noindex, and are still meant to be read.
func onlyListed(body []byte) []byte {
	listed, _ := sitemap.Parse(body) // Other XML lists nothing.
	root, item, urls := "urlset", "url", listed.Pages
	if len(listed.Sitemaps) > 0 {
		root, item, urls = "sitemapindex", "sitemap", listed.Sitemaps
	}
	out := fmt.Appendf(nil, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<%s xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n", root)
	for _, url := range urls {
		out = fmt.Appendf(out, "<%s><loc>%s</loc></%[1]s>\n", item, html.EscapeString(url))
	}
	return fmt.Appendf(out, "</%s>\n", root)
}

// withoutLinks returns a page whose elements and text remain, but lead nowhere. One that cannot be parsed is emptied.
func withoutLinks(text []byte) []byte {
	// With scripting off, the links inside noscript are elements too.
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil
	}
	for node := range root.Descendants() {
		refreshes := slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
			return a.Key == "http-equiv" && strings.EqualFold(strings.TrimSpace(a.Val), "refresh")
		})
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool {
			return a.Key == "href" && node.Data != "base" ||
				a.Key == "src" && (node.Data == "frame" || node.Data == "iframe") ||
				a.Key == "content" && refreshes
		})
	}
	var out bytes.Buffer
	if html.Render(&out, root) != nil {
		return nil
	}
	return out.Bytes()
}
