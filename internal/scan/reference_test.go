package scan

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// referenceRead does Read's job with x/net/html's tokenizer, sharing no code with it.
func referenceRead(page []byte, wantResources bool) Document {
	d := Document{WantResources: wantResources}
	var titles, bases, canonicals []string
	var svgDepth int
	var outsideHead, inTitle bool

	z := html.NewTokenizer(bytes.NewReader(page))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if inTitle && kind == html.TextToken {
			titles[len(titles)-1] = strings.Join(split(string(z.Text()), ""), " ")
		}
		inTitle = false
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken && kind != html.EndTagToken {
			continue
		}
		name, more := z.TagName()
		if kind == html.EndTagToken {
			outsideHead = outsideHead || string(name) == "head"
			if string(name) == "svg" && svgDepth > 0 {
				svgDepth--
			}
			continue
		}
		// The tokenizer goes by the bytes before >, and so takes <svg a=b a=c/> as closed.
		selfClosing := kind == html.SelfClosingTagToken && !endsInBareValue(z.Raw())
		if svgDepth > 0 && (selfClosing || string(name) == "title") || string(name) == "noscript" {
			z.NextIsNotRawText()
		}

		var attrs map[string]string
		var unclosed bool
		switch string(name) {
		case "a", "area", "frame", "iframe", "base", "meta", "link", "img", "script":
			attrs = map[string]string{}
			for more {
				var key, value []byte
				key, value, more = z.TagAttr() // drops duplicates
				attrs[string(key)] = string(value)
				unclosed = unclosed || key[0] == '<'
			}
		}
		href, hasHref := attrs["href"]
		src, hasSrc := attrs["src"]
		rel := func(word string) bool { return slices.Contains(split(asciiLower(attrs["rel"]), ","), word) }
		link := func(href string, ok bool) {
			if ok {
				d.Links = append(d.Links, Link{Href: []byte(href), Nofollow: rel("nofollow") || rel("ugc") || rel("sponsored")})
			}
		}
		resource := func(kind, href string, ok bool) {
			if ok && wantResources {
				d.Resources = append(d.Resources, Resource{kind, href})
			}
		}

		switch string(name) {
		case "a", "area":
			link(href, hasHref)
		case "frame", "iframe":
			link(src, hasSrc)
		case "img":
			resource(Image, src, hasSrc)
		case "script":
			resource(Script, src, hasSrc)
		case "link":
			resource(Stylesheet, href, hasHref && rel("stylesheet"))
			if hasHref && rel("canonical") {
				canonicals = append(canonicals, href)
			}
		case "base":
			if hasHref {
				bases = append(bases, href)
			}
		case "meta":
			content, hasContent := attrs["content"]
			if name, ok := attrs["name"]; ok {
				d.Metas = append(d.Metas, Meta{strings.ToLower(strings.TrimSpace(name)), content, hasContent, unclosed, outsideHead})
			}
			if asciiLower(strings.TrimSpace(attrs["http-equiv"])) == "refresh" {
				if m := refresh.FindStringSubmatch(content); m != nil && m[1]+m[2]+m[3] != "" {
					d.Links = append(d.Links, Link{Href: []byte(m[1] + m[2] + m[3])})
				}
			}
		case "title":
			inTitle = svgDepth == 0
			if inTitle {
				titles = append(titles, "")
			}
		case "svg":
			if !selfClosing {
				svgDepth++
			}
		case "body":
			outsideHead = true
		}
	}
	d.Title, d.Base, d.Canonical = append(titles, "")[0], append(bases, "")[0], append(canonicals, "")[0]
	return d
}

var refresh = regexp.MustCompile(`(?s)^\s*[\d.]+(?:\s*[;,]|\s)\s*(?:(?i:url)\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))`)

// endsInBareValue reports whether the slash in tag's /> belongs to an unquoted
// value. If so, what is put after it joins that value and makes no new attribute.
func endsInBareValue(tag []byte) bool {
	const probe = "probe-attribute"
	z := html.NewTokenizer(strings.NewReader(string(tag[:len(tag)-1]) + probe + ">"))
	z.Next()
	return !slices.ContainsFunc(z.Token().Attr, func(a html.Attribute) bool { return a.Key == probe })
}

// split cuts text at HTML's white space and at the bytes of also.
func split(text, also string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) || strings.ContainsRune(also, r) })
}

func asciiLower(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, text)
}
