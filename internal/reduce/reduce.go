// Package reduce takes from a reply what the page asks a bot not to use, because colly cannot skip its callbacks.
package reduce

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/robots"
)

const asHTML, asXML = "text/html; charset=utf-8", "application/xml; charset=utf-8"

// Response reduces a response in place, and returns what the page says. The response must have its Request.
func Response(response *http.Response, agent robots.Agent) (says robots.Directives, err error) {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return says, err
	}
	header := response.Header
	contentType := strings.ToLower(cmp.Or(header.Get("Content-Type"), http.DetectContentType(body)))
	// These are colly's own tests for what it parses.
	path := strings.TrimSuffix(strings.ToLower(response.Request.URL.Path), ".gz")
	isHTML := strings.Contains(contentType, "html")
	isXML := strings.Contains(contentType, "xml") || strings.HasSuffix(path, ".xml")

	var page scan.Document
	var text []byte
	if isHTML {
		text, _ = scan.Page(header, body)
		page.Read(text)
	}
	says = agent.Directives(append(robots.HeaderTags(header), page.Tags()...))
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
	switch {
	case len(body) == 0:
	case isHTML && says.NoIndex:
		replace(onlyLinks(&page), asHTML)
	case isHTML && (says.NoFollow || slices.ContainsFunc(page.Links, func(link scan.Link) bool { return link.Nofollow })):
		// The page keeps its charset, which the bot may know better than the page does. Only UTF-16 hides its tags.
		if bytes.IndexByte(body, 0) < 0 {
			replace(withoutLinks(body, says.NoFollow), cmp.Or(header.Get("Content-Type"), "text/html"))
		} else {
			replace(withoutLinks(text, says.NoFollow), asHTML)
		}
	case isXML && says.NoFollow:
		// Any text in XML may be a link.
		replace(onlyListed(nil), asXML)
	case isXML && says.NoIndex:
		replace(onlyListed(body), asXML)
	case says.NoIndex:
		replace(nil, contentType)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return says, nil
}

// onlyLinks returns a page that has an empty anchor for each link that may be followed, and nothing else.
func onlyLinks(page *scan.Document) []byte {
	out := []byte("<!DOCTYPE html>\n")
	if page.Base != "" {
		out = fmt.Appendf(out, "<base href=\"%s\">\n", escape(page.Base))
	}
	for _, link := range page.Links {
		if !link.Nofollow {
			out = fmt.Appendf(out, "<a href=\"%s\"></a>\n", escape(string(link.Href)))
		}
	}
	return out
}

// escape writes an attribute's value in ASCII, so that it reads the same in whatever charset the bot takes the page to have.
func escape(value string) (escaped []byte) {
	for _, r := range html.EscapeString(value) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
		} else {
			escaped = fmt.Appendf(escaped, "&#%d;", r)
		}
	}
	return escaped
}

// onlyListed returns a sitemap with the URLs of a sitemap or a feed. Sitemaps often say noindex, and are still meant to be read.
func onlyListed(body []byte) []byte {
	listed, _ := sitemap.Parse(body) // Other XML lists nothing.
	root, item, urls := "urlset", "url", listed.Pages
	if len(listed.Sitemaps) > 0 {
		root, item, urls = "sitemapindex", "sitemap", listed.Sitemaps
	}
	out := fmt.Appendf([]byte(xml.Header), "<%s xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n", root)
	for _, url := range urls {
		out = fmt.Appendf(out, "<%s><loc>%s</loc></%[1]s>\n", item, html.EscapeString(url))
	}
	return fmt.Appendf(out, "</%s>\n", root)
}

// withoutLinks returns a page byte for byte, but for the targets of all its links, or of those that say nofollow.
func withoutLinks(page []byte, all bool) (out []byte) {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	var tag scan.Document
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		start := len(out)
		out = append(out, tokens.Raw()...)
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		token := tokens.Token()
		if token.Data == "noscript" {
			tokens.NextIsNotRawText()
		}
		tag.Read(out[start:])
		if !all && (len(tag.Links) == 0 || !tag.Links[0].Nofollow) {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(token.Attr), func(a html.Attribute) bool { return isTarget(token, a.Key) })
		if len(kept) < len(token.Attr) {
			token.Attr = kept
			out = append(out[:start], token.String()...)
		}
	}
	return append(out, tokens.Raw()...)
}

// isTarget reports whether an attribute of a tag says where it leads.
func isTarget(tag html.Token, attribute string) bool {
	switch attribute {
	case "href", "xlink:href":
		return tag.Data != "base"
	case "src":
		return tag.Data == "frame" || tag.Data == "iframe"
	case "content":
		return slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool {
			return a.Key == "http-equiv" && strings.EqualFold(strings.TrimSpace(a.Val), "refresh")
		})
	}
	return false
}
