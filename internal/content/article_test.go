package content

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const (
	declaration = `<meta property="og:type" content="article">`
	newsArticle = `<script type="application/ld+json">{"@type": "NewsArticle"}</script>`
	blurb       = `<p>DROP Onions are lifted when their leaves fall over, and then dried for a fortnight in the sun.</p>`
)

// The classes here mean nothing in any language: only the structure and the page's marks tell the article from the rest.
func TestAnArticleIsCutOutOfItsPage(t *testing.T) {
	const title = "<h1>KEEP</h1>"
	text := `<div class="t">` + prose + `<p>KEEP</p>` + prose + `</div>`
	teaser := `<article><h2><a href="/onion">DROP, a story about the onion</a></h2>` + blurb + `</article>`
	within := func(inset string) string {
		return declaration + title + `<div>` + prose + inset + prose + `</div>`
	}
	for name, page := range map[string]string{
		"teasers built like it":   `<main><article>` + title + prose + prose + prose + `</article>` + teaser + teaser + `</main>`,
		"an appeal after it":      declaration + `<div>` + title + text + `<div class="x">` + blurb + `</div></div>`,
		"a column before it":      declaration + `<div>` + blurb + `</div><div>` + title + text + `</div>`,
		"a short one, much after": newsArticle + `<div>` + title + text + `</div>` + strings.Repeat(teaser, 50),
		"a marked body":           title + `<div itemprop="articleBody">` + text + `</div><div class="x">` + blurb + `</div>`,
		"parts with ads between":  declaration + title + text + `<div class="x"></div>` + text + `<div class="y">DROP</div>`,
		"a lead and a caption":    declaration + title + `<h2>KEEP</h2><a href="/c">DROP</a><figure><figcaption>KEEP</figure>` + text,
		"a logo as the first h1":  declaration + `<title>Sow leeks: keep</title><h1>DROP</h1><div><h2>Sow leeks KEEP</h2>` + text + `</div>`,
		"notes after it":          declaration + `<div>` + title + text + `<div class="footnotes"><p>KEEP</p></div></div>`,
		"a teaser within it":      within(`<p>Lea: <a href="/onion">DROP, a long story about the onion</a></p>`),
		"a source within it":      within(`<p>Lea: <a href="https://seeds.test/">KEEP, a long story about the onion</a></p>`),
		"a label within it":       within(`<div class="x">DROP</div>`),
		"a download within it": within(`<p><a href="/plan.pdf">KEEP, the plan for the whole year</a></p>` +
			`<div class="x"><a href="/a.csv">KEEP</a></div>`),
		"an author's box within it": within(`<div class="x"><p>KEEP</p></div>`),
		"further reading in it":     within(`<h2>KEEP</h2><ul><li><a href="/onion">KEEP, a long story about the onion</a></ul>`),
		"a manual's links":          within(`<pre>KEEP</pre><p><a href="/onion">KEEP, a long story about the onion</a></p>`),
		"a last line with a link":   declaration + title + `<div>` + prose + prose + `<p>KEEP <a href="/data">the data</a>.</p></div>`,
		"a widget at its end": declaration + title + `<div>` + prose + prose +
			`<h3>DROP</h3><div id="x">DROP, 95 votes so far, 4.73 of 5 stars</div>`,
		"more comments than text": title + `<div class="entry-content">` + prose + `</div><div id="comments">` + strings.Repeat(blurb, 40),
		"a blog's index": declaration + title + strings.Repeat(
			`<article><h2><a href="/onion">KEEP, a long story about the onion</a></h2>`+text+`</article>`, 3),
		"a manual's sections": `<h1>KEEP</h1><div class="a"><h2>KEEP</h2>` + prose +
			`</div><div class="b"><h2>KEEP</h2><a href="/a">KEEP</a></div>`,
		"a lead before main":       declaration + `<div>` + title + prose + `</div><main>` + links("KEEP", 9) + `</main>`,
		"a shop with a text below": declaration + title + links("KEEP", 200) + text,
	} {
		checkKept(t, name, page)
	}
}

func TestAGallerysCaptionIsWrittenOnce(t *testing.T) {
	const gallery = `<div><img src="/a.png"><div class="full">The bed in May</div><div class="short">The bed in May</div></div>`
	got := extract(t, declaration+`<h1>Leek</h1><div>`+prose+gallery+prose+`</div>`, Plain, nil).Text
	if strings.Count(got, "The bed in May") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestABylineAfterTheText(t *testing.T) {
	const signature = `<div><time datetime="2026-05-03">3. Mai</time> <a rel="author" href="/a">Ada</a></div>`
	for after, want := range map[string]string{signature: "Ada 2026-05-03", `<h2>Onions</h2>` + signature: " "} {
		got := extract(t, `<h1>Leek</h1><div class="entry-content">`+prose+`</div>`+after, Plain, nil)
		if got.Author+" "+got.Published != want {
			t.Errorf("%s gave %q and %q", after, got.Author, got.Published)
		}
	}
}

func TestABylineMovesToItsFields(t *testing.T) {
	for _, c := range []struct{ head, byline, author, published string }{
		{"", `<p>Von <a rel="author" href="/a">Ada Lauch</a>, <time datetime="2026-05-03T08:00:00+02:00">3. Mai</time></p>`,
			"Ada Lauch", "2026-05-03T08:00:00+02:00"},
		{declaration, `<p class="byline">By Ada Lauch</p><p class="date">May 3, 2026</p>`, "Ada Lauch", "2026-05-03"},
		{`<meta name="author" content="A. Lauch"><meta property="article:published_time" content="2026-05-03">`,
			`<p itemprop="author">Ada Lauch</p><p class="date">3. Mai 2026</p>`, "A. Lauch", "2026-05-03"},
	} {
		got := extract(t, c.head+`<article><h1>Leek</h1>`+c.byline+prose+prose+`</article>`, Plain, nil)
		if got.Author != c.author || got.Published != c.published || !strings.HasPrefix(got.Text, "Leek\n\nLeeks want") {
			t.Errorf("%s gave %q, %q and %.60q", c.byline, got.Author, got.Published, got.Text)
		}
	}
}

func TestAnyStructureGivesADocument(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	tags := strings.Fields("div div div p article main aside footer h1 h2 ul li a span time figure pre table td noscript math label img")
	attributes := []string{"", "", "", `class="t"`, `class="entry-content"`, `class="author"`, `class="comment"`, `class="date"`, `hidden`,
		`itemprop="articleBody"`, `href="/users/7"`, `datetime="2026-05-03"`, `role="main"`, `style="left:-9999px"`}
	for range 2000 {
		page := []string{"", declaration, newsArticle}[random.IntN(3)]
		for range random.IntN(40) {
			tag := tags[random.IntN(len(tags))]
			open := "<" + tag + " " + attributes[random.IntN(len(attributes))] + ">"
			page += []string{open, open, "</" + tag + ">", "</div>", "Leek 12", prose}[random.IntN(6)]
		}
		if _, err := Extract(parse(t, page), pageURL, Markdown, nil); err != nil {
			t.Fatalf("%s\ngave %v", strings.ReplaceAll(page, prose, "(prose)"), err)
		}
	}
}
