package sitemap

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
)

var xmlBase = xml.Name{Space: "http://www.w3.org/XML/1998/namespace", Local: "base"}

// entries are the elements that stand for one URL, and dublinCoreDate is the date of an item in RSS 1.0.
var (
	entries        = []string{"url", "sitemap", "item", "entry"}
	dublinCoreDate = xml.Name{Space: "http://purl.org/dc/elements/1.1/", Local: "date"}
)

// xmlReader picks URLs from a stream of tokens.
type xmlReader struct {
	*Sitemap
	root xml.Name
	open []openElement
	text []byte // of the open element that holds a URL or a detail
	lost int    // URLs left out for a forbidden character

	// Of the open entry, whose date of publication stands in for a missing date of change.
	urls      []string
	detail    Detail
	published string

	// Of the open RSS item, whose guid stands in for a missing link.
	hasLink   bool
	permalink string
}

type openElement struct {
	name string // in lower case; "" for one that holds nothing for us, such as an extension's
	base string // the xml:base in force
}

func (r *xmlReader) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return r.start(token)
	case xml.CharData:
		if r.holdsURL() || r.detailField() != nil {
			r.text = append(r.text, token...)
		}
	case xml.EndElement:
		err := r.end()
		r.open = r.open[:len(r.open)-1]
		return err
	}
	return nil
}

func (r *xmlReader) start(element xml.StartElement) error {
	name := strings.ToLower(element.Name.Local)
	if r.root == (xml.Name{}) {
		if !slices.Contains(roots, name) {
			return ErrNotSitemap
		}
		r.root = element.Name
	}
	if len(r.open) == maxDepth {
		return errTooDeep
	}
	if space := element.Name.Space; space != r.root.Space && !slices.Contains(coreNamespaces, space) && element.Name != dublinCoreDate {
		name = ""
	}
	if name == "guid" && strings.EqualFold(attribute(element, xml.Name{Local: "isPermaLink"}), "false") {
		name = ""
	}
	base := r.innermost().base
	if own := attribute(element, xmlBase); own != "" {
		base = join(base, own)
	}
	if len(base) > maxBaseBytes {
		return errBaseTooLong
	}
	r.open = append(r.open, openElement{name, base})

	if r.in("entry", "link") {
		rel := strings.TrimPrefix(attribute(element, xml.Name{Local: "rel"}), "http://www.iana.org/assignments/relation/")
		if rel == "" || strings.EqualFold(rel, "alternate") {
			return r.addURL(&r.Pages, attribute(element, xml.Name{Local: "href"}))
		}
	}
	return nil
}

func (r *xmlReader) end() error {
	if slices.Contains(entries, r.innermost().name) {
		defer r.endEntry()
	}
	if r.innermost().name == "item" {
		return r.endItem()
	}
	if field := r.detailField(); field != nil {
		*field, r.text = strings.TrimSpace(string(r.text)), r.text[:0]
	}
	if !r.holdsURL() {
		return nil
	}
	address := strings.TrimSpace(string(r.text))
	r.text = r.text[:0]
	switch {
	case r.in("sitemap", "loc"):
		return r.addURL(&r.Sitemaps, address)
	case r.in("item", "guid"):
		r.permalink = address
		return nil
	case r.in("item", "link"):
		r.hasLink = r.hasLink || address != ""
	}
	return r.addURL(&r.Pages, address)
}

// detailField returns where the text of the innermost element goes, if it describes an entry.
func (r *xmlReader) detailField() *string {
	if n := len(r.open); n < 2 || !slices.Contains(entries, r.open[n-2].name) {
		return nil
	}
	switch r.innermost().name {
	case "title":
		return &r.detail.Title
	case "lastmod", "updated":
		return &r.detail.Modified
	case "pubdate", "published", "date":
		return &r.published
	}
	return nil
}

func (r *xmlReader) endEntry() {
	r.detail.Modified = cmp.Or(r.detail.Modified, r.published)
	if r.detail != (Detail{}) {
		if r.Details == nil {
			r.Details = map[string]Detail{}
		}
		for _, url := range r.urls {
			r.Details[url] = r.detail
		}
	}
	r.urls, r.detail, r.published = r.urls[:0], Detail{}, ""
}

func (r *xmlReader) endItem() error {
	hasLink, permalink := r.hasLink, r.permalink
	r.hasLink, r.permalink = false, ""
	// Many feeds leave out isPermaLink="false" where the guid is a mere id.
	if hasLink || !absoluteURL.MatchString(permalink) {
		return nil
	}
	return r.addURL(&r.Pages, permalink)
}

func (r *xmlReader) addURL(list *[]string, address string) error {
	if address == "" {
		return nil
	}
	address = join(r.innermost().base, address)
	if strings.ContainsRune(address, mark) {
		r.lost++
		return nil
	}
	r.urls = append(r.urls, address)
	return r.add(list, address)
}

// holdsURL reports whether the text of the innermost element is a URL.
func (r *xmlReader) holdsURL() bool {
	return r.in("url", "loc") || r.in("sitemap", "loc") || r.in("item", "link") || r.in("item", "guid")
}

func (r *xmlReader) innermost() openElement {
	if len(r.open) == 0 {
		return openElement{}
	}
	return r.open[len(r.open)-1]
}

// in reports whether the two innermost open elements have these names.
func (r *xmlReader) in(parent, child string) bool {
	n := len(r.open)
	return n >= 2 && r.open[n-2].name == parent && r.open[n-1].name == child
}

// attribute returns a value, trimmed. The name may be in any case.
func attribute(element xml.StartElement, name xml.Name) string {
	for _, a := range element.Attr {
		if a.Name.Space == name.Space && strings.EqualFold(a.Name.Local, name.Local) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}
