package content

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var commonMark = goldmark.New(goldmark.WithExtensions(extension.Strikethrough, extension.Table))

// roundTrip returns a page's Markdown, and the tree that a CommonMark parser makes of that.
func roundTrip(t *testing.T, page string) (string, *html.Node) {
	t.Helper()
	markdown := extract(t, "<main>"+page, Markdown, nil).Text
	var rendered bytes.Buffer
	if err := commonMark.Convert([]byte(markdown), &rendered); err != nil {
		t.Fatal(err)
	}
	return markdown, parse(t, rendered.String())
}

// styledCharacters lists what a reader sees, but for spaces: each character, and the styles that must survive on it.
func styledCharacters(root *html.Node) (characters []string) {
	for node := range root.Descendants() {
		if node.Type != html.TextNode {
			continue
		}
		in := map[atom.Atom]bool{}
		for ancestor := range node.Ancestors() {
			in[ancestor.DataAtom] = true
		}
		for _, r := range strings.Join(strings.Fields(node.Data), "") {
			// Punctuation may leave its emphasis, and code has none.
			emphasized := (in[atom.Strong] || in[atom.Em]) && isAlphanumeric(r) && !in[atom.Code]
			characters = append(characters,
				fmt.Sprintf("%c emphasis=%t struck=%t link=%t code=%t", r, emphasized, in[atom.Del], in[atom.A], in[atom.Code]))
		}
	}
	return characters
}

func randomSpans(random *rand.Rand, tags []string) string {
	texts := []string{"a", "b_c", "7", "水", "é", " ", " ", "「", "」", "：", "!", ".", "$", "€", "🌱", `"`, "(", "*", "_",
		"~", "`", `\`, "[", "]",
		"&amp;", "#", ";", "-", "&lt;", "<br>"}
	var spans strings.Builder
	for range 1 + random.IntN(4) {
		if len(tags) == 0 || random.IntN(2) == 0 {
			spans.WriteString(texts[random.IntN(len(texts))])
			continue
		}
		i := random.IntN(len(tags))
		inner := slices.Delete(slices.Clone(tags), i, i+1)
		if tags[i] == "code" {
			inner = nil
		}
		fmt.Fprintf(&spans, `<%s href="/a">%s</%[1]s>`, tags[i], randomSpans(random, inner))
	}
	return spans.String()
}

func TestEmphasisSurvivesACommonMarkParser(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		page := "<p>" + randomSpans(random, []string{"strong", "em", "del", "a", "code"})
		markdown, rendered := roundTrip(t, page)
		if got, want := styledCharacters(rendered), styledCharacters(parse(t, page)); !slices.Equal(got, want) {
			t.Fatalf("%s\nwas written as\n%s\nwhich reads as\n%q", page, markdown, got)
		}
	}
}

func TestListsKeepTheirNumbersAndBoundsInACommonMarkParser(t *testing.T) {
	for page, want := range map[string]string{
		`<ol><li>a<li value=7>b<li>c</ol>`:                       "[1a] [7b 8c]",
		`<ol reversed><li>a<li>b<li>c</ol>`:                      "[3a] [2b] [1c]",
		`<ol reversed start=10><li>a<li value=4>b<li>c</ol>`:     "[10a] [4b] [3c]",
		`<ol><li>a</ol><ol><li>b</ol><div><ol><li>c</ol></div>`:  "[1a] [1b] [1c]",
		`<ol><li>a<li value=5>b</ol><ol><li>c</ol>`:              "[1a] [5b] [1c]",
		`<ul><li>a</ul><ul><li>b<li>c</ul><ul><li>d</ul>`:        "[a] [b c] [d]",
		`<ol start=0><li>a<li>b</ol><p>x</p><ol><li>c<li>d</ol>`: "[0a 1b] [1c 2d]",
	} {
		markdown, rendered := roundTrip(t, page)
		var lists []string
		for list := range rendered.Descendants() {
			if !isList(list.DataAtom) {
				continue
			}
			items := strings.Fields(textOf(list))
			if start, err := strconv.Atoi(attr(list, "start")); list.DataAtom == atom.Ol {
				if err != nil {
					start = 1
				}
				for i := range items {
					items[i] = strconv.Itoa(start+i) + items[i]
				}
			}
			lists = append(lists, fmt.Sprint(items))
		}
		if got := strings.Join(lists, " "); got != want {
			t.Errorf("%s was written as\n%s\nwhich reads as %s", page, markdown, got)
		}
	}
}
