package content

import (
	"cmp"
	"strings"
	"time"

	"github.com/itlightning/dateparse"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Metadata is cut at these lengths, in bytes.
const (
	maxDescription = 4 << 10
	maxAuthor      = 256
	maxLang        = 64
	maxDate        = 64
)

// metadata is what a page says about itself. The first of each kind counts.
type metadata struct {
	base, canonical, lang, title string
	// tags has the content of each meta element, by its name in lower case.
	tags   map[string]string
	jsonLD jsonLD
	styles stylesheet
}

func readMetadata(root *html.Node) *metadata {
	m := &metadata{tags: map[string]string{}, styles: stylesheet{}}
	m.read(root)
	return m
}

// read reads the whole page, because one stray element ends the head early and pushes the rest into the body.
func (m *metadata) read(node *html.Node) {
	switch node.DataAtom {
	case atom.Html:
		m.lang = cmp.Or(m.lang, attr(node, "lang"), attr(node, "xml:lang"))
	case atom.Title:
		if node.Namespace == "" && node.FirstChild != nil {
			m.title = cmp.Or(m.title, node.FirstChild.Data)
		}
	case atom.Base:
		m.base = cmp.Or(m.base, attr(node, "href"))
	case atom.Link:
		if hasToken(attr(node, "rel"), "canonical") {
			m.canonical = cmp.Or(m.canonical, attr(node, "href"))
		}
	case atom.Meta:
		name := strings.ToLower(cmp.Or(attr(node, "name"), attr(node, "property"), attr(node, "http-equiv")))
		m.tags[name] = cmp.Or(m.tags[name], attr(node, "content"))
	case atom.Style:
		if node.FirstChild != nil {
			m.styles.add(node)
		}
	case atom.Script:
		if scriptType(node) == "application/ld+json" && node.FirstChild != nil {
			m.jsonLD.add(node.FirstChild.Data)
		}
	}
	for child := node.FirstChild; child != nil; child = child.NextSibling {
		m.read(child)
	}
}

func (m *metadata) description() string {
	return shortLine(cmp.Or(m.tags["description"], m.tags["og:description"]), maxDescription)
}

func (m *metadata) language() string {
	return shortLine(cmp.Or(m.lang, m.tags["content-language"]), maxLang)
}

func (m *metadata) author() string {
	return firstValid(personName, m.jsonLD.author(), m.tags["citation_author"], m.tags["author"], m.tags["article:author"],
		m.tags["dc.creator"], m.tags["dcterms.creator"])
}

func (m *metadata) published() string {
	return firstValid(isoDate, m.jsonLD.published(), m.tags["article:published_time"], m.tags["citation_publication_date"],
		m.tags["citation_date"], m.tags["dcterms.issued"], m.tags["dc.date.issued"], m.tags["dc.date"], m.tags["date"], m.tags["pubdate"])
}

func (m *metadata) declaresArticle() bool {
	return m.jsonLD.has(isArticleThing) || strings.EqualFold(m.tags["og:type"], "article") || m.published() != ""
}

// firstValid returns the first candidate that is not empty once it is cleaned.
func firstValid(clean func(string) string, candidates ...string) string {
	for _, candidate := range candidates {
		if value := clean(candidate); value != "" {
			return value
		}
	}
	return ""
}

// personName refuses the address of a profile, which Open Graph gives in place of a name.
func personName(text string) string {
	if strings.Contains(text, "://") || !strings.ContainsFunc(text, isAlphanumeric) {
		return ""
	}
	return shortLine(text, maxAuthor)
}

// isoDate respells a date as in RFC 3339, or returns "". A time is kept only with its offset from UTC.
func isoDate(text string) string {
	if len(text) < len("20060102") || len(text) > maxDate {
		return ""
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00"} {
		if moment, err := time.Parse(layout, text); err == nil && moment.Year() > 1 {
			return moment.Format(time.RFC3339)
		}
	}
	if day, err := dateparse.ParseStrict(text, dateparse.SimpleErrorMessages(true)); err == nil && day.Year() > 1 {
		return day.Format(time.DateOnly)
	}
	return ""
}

// hasToken reports whether a list that spaces divide, such as a rel attribute, has a word in any letter case.
func hasToken(list, token string) bool {
	if len(list) >= len(token) {
		for word := range strings.FieldsSeq(list) {
			if strings.EqualFold(word, token) {
				return true
			}
		}
	}
	return false
}

// scriptType returns a script's media type without its parameters.
func scriptType(script *html.Node) string {
	mediaType, _, _ := strings.Cut(attr(script, "type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func shortLine(text string, limit int) string {
	line := strings.Join(strings.Fields(printable(text)), " ")
	// The copy lets go of the page.
	return strings.Clone(strings.ToValidUTF8(line[:min(len(line), limit)], ""))
}
