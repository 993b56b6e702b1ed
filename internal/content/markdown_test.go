package content

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ name, page, want string }{
		{"permalinks", `<h2>Sow<a href="#sow">¶</a></h2><h3><a href="#dig">Dig</a> in C#</h3>`, "## Sow\n\n### Dig in C\\#"},
		{"a heading is one line", `<h2><div>Sow</div><p>and<br>reap</p></h2>`, "## Sow and reap"},
		{"emphasis", `<p>a<b> bold </b><i>it<b>al</b></i> <del>$9</del> <b><code>x</code></b></p>`, "a **bold** *ital* ~~$9~~ `x`"},
		{"code spans", "<code>a</code> <code>b`</code><code>c <a href=/d>d</a></code>", "`a` ``b`c`` [`d`](https://garden.test/d)"},
		{"line breaks", `one<br>- two<br><br>3. three`, "one  \n\\- two\n\n3\\. three"},
		{"touching elements", `<a href=/a>a</a><a href=/b>b</a><span>Red</span><span>Blue</span><span>st</span>`,
			"[a](https://garden.test/a) [b](https://garden.test/b)Red Bluest"},
		{"powers", `10<sup>3</sup> H<sub>2</sub>O 2<sup>n+1</sup> x<sub>i</sub> 1<sup>st</sup> A<sup>®</sup> note<sup>` +
			`<a href="#1">1</a></sup>`,
			`10³ H₂O 2^(n+1) x\_(i) 1st A® note\[[1](https://garden.test/crops/leek#1)\]`},
		{"formulas", `<math><mi>x</mi><mn>2</mn><annotation encoding="application/x-tex">x^2</annotation></math> <math><mi>y</mi>` +
			`<mn>3</mn></math>`,
			"`x^2` `y 3`"},
		{"formulas without a source", `<math><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><msup><mn>10</mn><mn>3</mn></msup></mrow></mfrac>` +
			`<msqrt><mi>y</mi></msqrt></math>`, "`1/(a + 10^3) √y`"},
		{"cells by their roles", `<span role=cell>Leek</span><span role=cell>cheap</span>`, "Leek cheap"},
		{"ticks", `<table><tr><th>a<th>b<th>c<tr><td><svg aria-label=No><path/></svg>` +
			`<td><span class=sr-only>Yes</span><td><img alt=Soon></table>`,
			"| a | b | c |\n|---|---|---|\n| No | Yes | Soon |"},
		{"a footer first, and a span to the end", `<table><tfoot><tr><td>Total<tbody><tr><th>a<th>b<tr><td ` +
			`rowspan=0>c<td>d<tr><td>e</table>`,
			"| a | b |\n|---|---|\n| c | d |\n|  | e |\n| Total |"},
		{"other names for a language", `<pre lang=ruby>a</pre><pre><code class="hljs rust">b</code></pre><pre lang=en>c</pre>`,
			"```ruby\na\n```\n\n```rust\nb\n```\n\n```\nc\n```"},
		{"definitions", `<dl><dt>Leek</dt><dd>Tall</dd><dt>Onion</dt><dd>Round</dd></dl>`, "**Leek**\n\nTall\n\n**Onion**\n\nRound"},
		{"lists", `<ol start=3><li>a</li><ul><li>b</ul><li></li><li>c<ol start=2><li>d</ol></ol>`, "3. a\n   - b\n5) c\n   \n   2. d"},
		{"code in a quote", "<blockquote><p>a</p><pre>b\n&lt;c></pre></blockquote>", "> a\n> \n> ```\n> b\n> <c>\n> ```"},
		{"a fence in code", "<pre>```\n\n\n  x</pre>", "````\n```\n\n\n  x\n````"},
		{"a language", `<pre><code class="hljs language-C++">a</code></pre><pre data-lang="a b">b</pre>`, "```c++\na\n```\n\n```\nb\n```"},
		{"a gutter", "<div class=highlight-go><table><tr><td class=linenos><pre>1\n2</pre><td><pre>" +
			"<i class=comment>// a</i>\n\tb</pre></table></div>",
			"```go\n// a\n\tb\n```"},
		{"lines of code", `<pre><button>Copy</button><div><span class="line-number">1</span>a</div><div>b<br>c</div></pre>`,
			"```\na\nb\nc\n```"},
		{"styled lines", "<pre><i class=line>a</i><i class=line></i><i class=line>b\n</i><i class=line>c</i>\n<i class=line>d</i></pre>",
			"```\na\n\nb\nc\nd\n```"},
		{"cells", `<table><caption>Yield</caption><tr><th>Crop<th>kg|m<tr><td>Leek<br>Onion<td><p>12<p>34</table>`,
			"Yield\n\n| Crop | kg\\|m |\n|---|---|\n| Leek Onion | 12 34 |"},
		{"spans", `<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e</table>`,
			"|  |  |  |  |\n|---|---|---|---|\n| a | b |  | c |\n|  | d | e |"},
		{"a span past its section", `<table><thead><tr><th rowspan=2>a<th>b<tbody><tr><td>c<td>d</table>`, "| a | b |\n|---|---|\n| c | d |"},
		{"side by side", `<div style="display:flex"><span>12</span><span>5</span></div>`, "12 5"},
		{"blocks in a cell", `<table><tr><th>Call<tr><td>dig<pre>x</pre><table><tr><th>In</table><tr><td>sow</table>`,
			"| Call |\n|---|\n| dig |\n\n```\nx\n```\n\n| In |\n|---|\n\n|  |\n|---|\n| sow |"},
		{"a layout table", `<table><tr><td><h2>Sow</h2>now<td><table><tr><th>a<th>b</table></table>`,
			"## Sow\n\nnow\n\n| a | b |\n|---|---|"},
		{"addresses", `<base href="/v2/"><p>Go!<a href=" a (1)?q=a+b|c">x</a> <a href="50%">y</a> <a href="mailto:a@b.test">z</a>`,
			`Go\![x](https://garden.test/v2/a%20%281%29?q=a+b%7Cc) [y](https://garden.test/v2/50%25) [z](mailto:a@b.test)`},
		{"active addresses", "<p><a href=' JaVa\tScript:x()'>a</a> <a href='data:text/html,x'>b</a> " +
			"<img src='data:,' alt=c> <a href='vbscript:x'>d</a>",
			"a b d"},
		{"an active base", `<base href="javascript:/"><a href="a">a</a>`, "[a](https://garden.test/crops/a)"},
		{"pictures", `<img src="data:," data-src="/a.png" alt="]<b>"><img src="/pixel" width="1">`,
			`![\]&lt;b>](https://garden.test/a.png)`},
		{"a card", `<a href=/a><div>New</div><h3>Leek</h3><p>Tall</p></a>`,
			"[New](https://garden.test/a)\n\n### [Leek](https://garden.test/a)\n\nTall"},
		{"text stays text", "<p># a_b _c_ &lt;i> &amp;lt; R&amp;D [d](e) \x1b\u009bf\u00adg</p><p>---</p>",
			"\\# a_b \\_c\\_ &lt;i> \\&lt; R&D \\[d\\](e) fg\n\n\\---"},
	} {
		if got := extract(t, "<main>"+c.page+"</main>", Markdown, nil).Text; got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestPlain(t *testing.T) {
	const page = `<h1>Leek *</h1><p>See <a href=/a><b>&lt;this></b></a><img src=/b alt=b>one<br>two</p><hr><ol start=9><li>a<ul>` +
		`<li>b</ul><li>c</ol>` +
		"<table><tr><td>1<td><td>3<tr><td>4</table><blockquote><pre> x\n  y</pre></blockquote>"
	const want = "Leek *\n\nSee <this> one\ntwo\n\n9. a\n   - b\n10. c\n\n1\t\t3\n4\n\n x\n  y"
	if got := extract(t, page, Plain, nil).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// randomPage nests numbered words, which the signs of Markdown and HTML surround, in any markup.
func randomPage(random *rand.Rand, tags []string) (page string, words int) {
	signs := strings.Fields("&lt;b> &lt;!-- * _ ` ``` ~~ [ ]( ! # - 1. | \\ &amp;lt; > = \x07")
	var b strings.Builder
	for range 60 {
		switch tag := tags[random.IntN(len(tags))]; random.IntN(5) {
		case 0:
			b.WriteString("<" + tag + ` href="/a" colspan=2>`)
		case 1:
			b.WriteString("</" + tag + ">")
		case 2:
			b.WriteString(" w" + strconv.Itoa(words) + "w ")
			words++
		default:
			b.WriteString(signs[random.IntN(len(signs))])
		}
	}
	return b.String(), words
}

func TestAnyMarkupKeepsEachWordAndStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	withoutCode := strings.Fields("p div span a b i del sup q br hr h2 ul ol li dl dt blockquote table tr td th caption")
	word := regexp.MustCompile(`w\d+w`)
	for n := range 1000 {
		tags := withoutCode
		if n%2 == 1 {
			tags = append([]string{"pre", "code"}, tags...)
		}
		page, words := randomPage(random, tags)
		for _, format := range []Format{Markdown, Plain} {
			text := extract(t, "<main>"+page, format, nil).Text
			control := strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
			rawHTML := format == Markdown && n%2 == 0 && strings.Contains(text, "<")
			if len(word.FindAllString(text, -1)) != words || control || rawHTML {
				t.Fatalf("%s\ngave\n%s", page, text)
			}
		}
	}
}
