package content

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"
)

const pageURL = "https://garden.test/crops/leek"

var prose = "<p>" + strings.Repeat("Leeks want a deep trench, rich soil and a long, cool summer. ", 8) + "</p>"

func parse(t testing.TB, page string) *html.Node {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func extract(t testing.TB, page string, format Format, selectors *Selectors) Document {
	t.Helper()
	document, err := Extract(parse(t, page), pageURL, format, selectors)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestFacts(t *testing.T) {
	for page, want := range map[string]Document{
		`<html lang=" en-GB "><meta property="og:description" content="Social"><meta name="Description" content=" How to` + "\n\x1b" +
			` sow ">` +
			`<base href="/v2/"><link rel="Canonical alternate" href="leek">`: {
			Description: "How to sow", Lang: "en-GB", Canonical: "https://garden.test/v2/leek"},
		`<meta http-equiv="Content-Language" content="cy"><img><meta property="og:description" content="Social">` +
			`<link rel="canonical" href="javascript:x()">`: {Description: "Social", Lang: "cy"},
		``: {},
	} {
		if got := extract(t, page, Markdown, nil); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %+v, want %+v", page, got, want)
		}
	}
}

func TestSelectors(t *testing.T) {
	const page = `<nav>Home <b class="offer">Buy</b></nav><main><h1>Leek</h1><div id="recipe"><p>Roast it.</p><p class="offer">Buy</p>` +
		`</div></main>` +
		`<span>one</span><span>two</span>`
	for _, c := range []struct {
		content, drop, unmatched []string
		want                     string
	}{
		{content: []string{"#recipe"}, drop: []string{".offer"}, want: "Roast it."},
		{content: []string{"h1", "nav"}, want: "Home Buy\n\nLeek"},
		{content: []string{"main, #recipe"}, want: "Leek\n\nRoast it.\n\nBuy"},
		{content: []string{"span"}, want: "one\n\ntwo"},
		{content: []string{"#recipe"}, drop: []string{"main"}, want: ""},
		{drop: []string{"#recipe", ".typo"}, unmatched: []string{".typo"}, want: "Leek"},
		{content: []string{".typo"}, drop: []string{".typo"}, unmatched: []string{".typo"}, want: "Leek\n\nRoast it.\n\nBuy"},
	} {
		selectors, err := NewSelectors(c.content, c.drop)
		if err != nil {
			t.Fatal(err)
		}
		got := extract(t, page, Plain, selectors)
		if got.Text != c.want || !slices.Equal(got.Unmatched, c.unmatched) {
			t.Errorf("keeping %q and dropping %q gave %q, and %q unmatched", c.content, c.drop, got.Text, got.Unmatched)
		}
	}
}

func TestSelectorsReachIntoNoscript(t *testing.T) {
	selectors, _ := NewSelectors([]string{".post"}, []string{"i"})
	got := extract(t, `<body><noscript><p>Menu</p><p class="post">Sow <i>Like</i></p></noscript>`, Plain, selectors)
	if got.Text != "Sow" || got.Unmatched != nil {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	_, badContent := NewSelectors([]string{"div["}, nil)
	_, badDrop := NewSelectors(nil, []string{""})
	_, badFormat := Extract(parse(t, ""), pageURL, "pdf", nil)
	_, badURL := Extract(parse(t, ""), "http://[", Plain, nil)
	_, noPage := Extract(nil, pageURL, Plain, nil)
	for want, err := range map[string]error{
		`"div[" is not a CSS selector`: badContent, `"" is not a CSS`: badDrop, `"pdf" is not a format`: badFormat,
		`address cannot be read`: badURL, `making the page's text failed`: noPage,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOneTreeServesManyCallersUnchanged(t *testing.T) {
	root := parse(t, `<nav>Home</nav><main><h1>Leek *</h1>`+prose+`<a href="x">x</a><table><tr><th>a<td colspan=2>b</table>`+
		`<pre>c</pre></main>`)
	var before, after strings.Builder
	_ = html.Render(&before, root)
	selectors, _ := NewSelectors(nil, []string{"pre"})
	texts := make([]string, 8)
	var callers sync.WaitGroup
	for i := range texts {
		callers.Go(func() {
			document, _ := Extract(root, pageURL, Markdown, selectors)
			texts[i] = document.Text + VisibleText(root)
		})
	}
	callers.Wait()
	_ = html.Render(&after, root)
	if before.String() != after.String() || len(slices.Compact(texts)) != 1 || !strings.HasPrefix(texts[0], "# Leek") {
		t.Errorf("the tree became %s, and gave %q", &after, texts)
	}
}

func TestVisibleText(t *testing.T) {
	for page, want := range map[string]string{
		`<table><tr><td>12</td><td>34</td></table>`:                                       "12 34",
		"<p>Th<b>ree</b>\n\u00a0 leeks<br>left</p>":                                       "Three leeks left",
		`<p>a<script>b</script><style>c</style><template>d</template><i hidden>e</i></p>`: "a",
		`<p><span>$</span><span>12</span><span>.50</span></p>`:                            "$12.50",
		`<p><span>Price</span><span>12</span> m<sup>2</sup></p>`:                          "Price 12 m²",
		`<ul><li>one<li>two<pre>3</pre></ul>`:                                             "one two 3",
		`<select><option>S<option>M</select>`:                                             "S M",
		`<p hidden>asked for</p>`:                                                         "asked for",
		`<script type="application/ld+json">{"a": 1}</script>`:                            `{"a": 1}`,
	} {
		body := parse(t, "<body>"+page).FirstChild.LastChild
		if got := VisibleText(body.FirstChild); got != want {
			t.Errorf("%s gave %q, want %q", page, got, want)
		}
	}
}

func TestVisibleTextOfAnyElement(t *testing.T) {
	root := parse(t, `<table><tr><td><input type=checkbox checked>a</table><picture><img></picture><noscript><img src=a></noscript><li>b`)
	var texts []string
	for node := range root.Descendants() {
		if slices.Contains([]string{"td", "input", "img", "li"}, node.Data) {
			texts = append(texts, VisibleText(node))
		}
	}
	if want := []string{"☑ a", "", "", "b"}; !slices.Equal(texts, want) {
		t.Errorf("got %q, want %q", texts, want)
	}
}

func TestHeading(t *testing.T) {
	for title, want := range map[string]string{
		"<b>*One*</b>\n\x1b[two]": `# &lt;b>\*One\*&lt;/b> \[two\]`, "C #": `# C \#`, " ": "# Untitled",
	} {
		if got := Heading(title); got != want {
			t.Errorf("%q gave %q, want %q", title, got, want)
		}
	}
}
