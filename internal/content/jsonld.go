package content

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	// maxJSONLD is how many bytes of JSON-LD are kept of one page. A script that does not fit is left out.
	maxJSONLD = 1 << 20
	// maxJSONDepth is far beyond any real page's, and within that of every database's JSON.
	maxJSONDepth = 100
)

// jsonLD is a page's structured data, in schema.org's vocabulary.
type jsonLD struct {
	// objects are the page's own, in its order. A script that holds a list gives one for each member.
	objects []json.RawMessage
	// things are the objects, the members of their graphs, and their main entities.
	things []thing
	size   int
}

type thing = map[string]any

// Sites leave line ends and tabs in strings, which JSON forbids and search engines forgive.
var lineEndsAsSpaces = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

// add reads a script, and ignores one that is no JSON.
func (j *jsonLD) add(script string) {
	// A CDATA section or a comment may surround the value.
	script = strings.ReplaceAll(strings.ReplaceAll(script, "<![CDATA[", ""), "]]>", "")
	start, end := strings.IndexAny(script, "{["), strings.LastIndexAny(script, "]}")
	if start < 0 || end < start || j.size+len(script) > maxJSONLD {
		return
	}
	source := lineEndsAsSpaces.Replace(script[start : end+1])
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || decoder.InputOffset() < int64(len(source)) {
		return
	}
	j.size += len(script)
	for _, member := range listOf(value) {
		if object, ok := member.(thing); ok {
			j.addThing(object)
			j.keep(object)
		}
	}
}

// keep respells an object, unless it would make a whole record unreadable, to us or to SQL.
func (j *jsonLD) keep(object thing) {
	if !isWithin(object, maxJSONDepth) {
		return
	}
	if respelt, err := json.Marshal(object); err == nil && !bytes.Contains(respelt, []byte(`\u0000`)) {
		j.objects = append(j.objects, respelt)
	}
}

func isWithin(value any, depth int) bool {
	members, _ := value.([]any)
	if object, ok := value.(thing); ok {
		members = slices.Collect(maps.Values(object))
	}
	return depth > 0 && !slices.ContainsFunc(members, func(member any) bool { return !isWithin(member, depth-1) })
}

func (j *jsonLD) addThing(object thing) {
	j.things = append(j.things, object)
	for _, member := range slices.Concat(listOf(object["@graph"]), listOf(object["mainEntity"])) {
		if member, ok := member.(thing); ok {
			j.addThing(member)
		}
	}
}

// listOf reads a property that may have one value or many.
func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// isA reports whether one of a thing's types ends in one of the suffixes.
func isA(t thing, suffixes ...string) bool {
	return slices.ContainsFunc(listOf(t["@type"]), func(value any) bool {
		name, _ := value.(string)
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	})
}

func isArticleThing(t thing) bool { return isA(t, "Article", "Posting", "Report") }

func isThreadThing(t thing) bool { return isA(t, "DiscussionForumPosting", "QAPage") }

func (j *jsonLD) has(kind func(thing) bool) bool { return slices.ContainsFunc(j.things, kind) }

// property returns a property of the page's article, or else of the first other work that has it.
func (j *jsonLD) property(name string) (value any) {
	for _, t := range j.things {
		switch {
		case t[name] == nil, isA(t, "Comment", "Answer", "ImageObject", "WebSite"):
		case isArticleThing(t):
			return t[name]
		case value == nil:
			value = t[name]
		}
	}
	return value
}

func (j *jsonLD) published() string {
	date, _ := j.property("datePublished").(string)
	return strings.TrimSpace(date)
}

// author returns the authors' names, with commas between them.
func (j *jsonLD) author() string {
	const maxAuthors = 32
	var names []string
	authors := listOf(j.property("author"))
	for _, author := range authors[:min(len(authors), maxAuthors)] {
		if name := personName(html.UnescapeString(j.nameOf(author))); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// nameOf reads a name, a thing with a name, or a reference to such a thing.
func (j *jsonLD) nameOf(value any) string {
	person, ok := value.(thing)
	if !ok {
		name, _ := value.(string)
		return name
	}
	name, _ := person["name"].(string)
	if id, ok := person["@id"].(string); ok {
		for _, t := range j.things {
			if other, ok := t["name"].(string); ok && t["@id"] == id {
				name = cmp.Or(name, other)
			}
		}
	}
	return name
}
