package content

import (
	"fmt"
	"strings"
	"testing"
)

// checkMarkdown compares each page's Markdown, whose addresses are shortened to their paths.
func checkMarkdown(t *testing.T, cases map[string]string) {
	t.Helper()
	for page, want := range cases {
		got := strings.ReplaceAll(extract(t, "<main>"+page+"</main>", Markdown, nil).Text, "https://garden.test", "")
		if got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", page, got, want)
		}
	}
}

func TestAFormulaIsWrittenOnce(t *testing.T) {
	const (
		mathML  = `<math><msup><mi>q</mi><mn>2</mn></msup></math>`
		withTeX = `<math><semantics><mi>q</mi><annotation encoding="application/x-tex">q^2</annotation></semantics></math>`
	)
	for _, formula := range []string{
		`<span class="katex"><span class="katex-mathml">` + withTeX + `</span><span class="katex-html" aria-hidden="true">q2</span></span>`,
		`<script type="math/tex; mode=display">q^2</script>`,
		`<span class="MathJax_Preview">q2</span><span class="MathJax"><nobr>q2</nobr>` + mathML +
			`</span><script type="math/tex">q^2</script>`,
		`<mjx-container><svg aria-hidden="true"></svg><mjx-assistive-mml style="clip:rect(1px,1px,1px,1px)">` + mathML + `</mjx-container>`,
		`<mjx-container><mjx-math data-latex="q^2" aria-hidden="true"></mjx-math></mjx-container>`,
		`<mjx-container><mjx-c class="mjx-c1D45E TEX-I"></mjx-c><svg><use data-c="5E"/><use data-c="32"/></svg></mjx-container>`,
		`<span class="mwe-math-element"><span style="display: none;">` + withTeX + `</span><img src="/q.svg" alt="q^2"></span>`,
		`<span class="math notranslate">\(q^2\)</span>`,
	} {
		checkMarkdown(t, map[string]string{"<p>It covers " + formula + " feet.": "It covers `q^2` feet."})
	}
}

func TestEmphasisBesidePunctuation(t *testing.T) {
	checkMarkdown(t, map[string]string{
		`まず<b>「元肥」</b>を。<b>注意：</b>水`:          `まず「**元肥**」を。**注意**：水`,
		`<b>Note:</b> water <i>(little)</i>.`: `**Note:** water *(little)*.`,
		`は<b>「<a href=/a>葱</a>」</b>だ`:         `は「[**葱**](/a)」だ`,
		`x<b><a href=/a>y</a></b>z`:           `x[**y**](/a)z`,
		`was<del>$9</del>, <b>!</b>x`:         `wa&#115;~~$9~~, **!**&#120;`,
	})
}

func TestStylesThatMeanSomething(t *testing.T) {
	checkMarkdown(t, map[string]string{
		`<span style="Text-Decoration: red line-through">19</span> <span class="line-through">17</span> 14`: "~~19~~ ~~17~~ 14",
		`<ul><li style="text-decoration-line:line-through">Dig<li>Sow</ul>`:                                 "- ~~Dig~~\n- Sow",
		`<table><tr><th>a<th>b<tr class="line-through"><td>1<td>2</table>`:                                  "| a | b |\n|---|---|\n| ~~1~~ | ~~2~~ |",
		"<div style='white-space: pre-wrap'>12\n<b>30\n4</b>\n\n- x</div>y\nz":                              "12  \n**30**  \n**4**\n\n\\- x\n\ny z",
		"<div class=whitespace-pre-line><p>a\nb<p style='white-space:normal'>c\nd</div>":                    "a  \nb\n\nc d",
	})
}

func TestTickedBoxes(t *testing.T) {
	checkMarkdown(t, map[string]string{
		`<ul><li><input type=checkbox checked disabled> Dig<li><p><input type=CHECKBOX>Sow</ul>`:              "- [x] Dig\n- [ ] Sow",
		`<ul><li><label><input type=checkbox checked> Dig</label><li><input type=checkbox><label>Sow</label>`: "- [x] Dig\n- [ ] Sow",
		`<ul><li><span role=checkbox aria-checked=true></span>Dig</ul>`:                                       "- [x] Dig",
		`<table><tr><th>a<th>b<tr><td><input type=checkbox checked><td><input type=checkbox></table>`:         "| a | b |\n|---|---|\n| ☑ | ☐ |",
		`<div><input type=checkbox id=menu>Leek</div>`:                                                        "Leek",
	})
}

func TestPictures(t *testing.T) {
	for _, page := range []string{
		`<img srcset="/s.png 480w,/bed,1.png 960w, /m.png 640w">`,
		`<img src="data:image/gif;base64,R0" srcset="/s.png, /bed,1.png 2x">`,
		`<img src="/blank.gif" data-srcset="/bed,1.png 2x">`,
		`<picture><source srcset="/bed.avif"><source srcset="/bed,1.png"><img></picture>`,
		`<img width=600><noscript><img src="/bed,1.png"></noscript>`,
		`<img data-src="/bed,1.png"><noscript><img src="/bed,1.png"></noscript>`,
		`<noscript><img src="/bed,1.png"></noscript> <img src="/bed,1.png">`,
		`<img data-original="/bed,1.png"><noscript><img src="/pixel" style="display:none"></noscript>`,
	} {
		checkMarkdown(t, map[string]string{"<p>Bed</p>" + page: "Bed\n\n![](/bed,1.png)"})
	}
}

func TestHighlightedCode(t *testing.T) {
	checkMarkdown(t, map[string]string{
		`<div class="language-js"><button class="copy"></button><span class="lang">js</span><pre><code><span class="line">a</span>` + "\n" +
			`<span class="line diff remove">b</span>` + "\n" + `<span class="line diff add">c</span></code></pre></div>`: "```js\n a\n-b\n+c\n```",
		`<pre><div class="ec-line highlight ins"><div>a</div></div><div class="ec-line"><div>b</div></div></pre>`: "```\n+a\n b\n```",
		`<pre class="language-diff"><span class="line added">+a</span></pre>`:                                     "```diff\n+a\n```",
		"<table><tr><td><pre>1\n2\n</pre><td><pre>a\nb</pre></table>":                                             "```\na\nb\n```",
		`<pre><span style="user-select: none">1</span>a = <span style="color:red">2</span></pre>`:                 "```\na = 2\n```",
		`<div><h3>Go</h3><pre class="language-go">a</pre></div>`:                                                  "### Go\n\n```go\na\n```",
	})
}

func TestSessionIDsAreLeftOutOfAddresses(t *testing.T) {
	checkMarkdown(t, map[string]string{
		`<a href="/f?t=3&PHPSESSID=a1#end">x</a>`:   "[x](/f?t=3#end)",
		`<a href="/f;jsessionid=A1?t=3">x</a>`:      "[x](/f?t=3)",
		`<a href="/f?sid=7&q=%7e">x</a>`:            "[x](/f?sid=7&q=%7e)",
		`x <img src="/a.png?sid=0123456789abcdef">`: "x ![](/a.png)",
	})
}

func TestAMaskedAddressChangesTheTextOnlyWhenItChanges(t *testing.T) {
	for _, form := range []string{
		`<a href="/cdn-cgi/l/email-protection#%s">Write</a>`,
		`<a href="/cdn-cgi/l/email-protection" data-cfemail="%s">[email protected]</a>`,
	} {
		text := func(address string, key byte) string {
			masked := []byte{key}
			for _, letter := range []byte(address) {
				masked = append(masked, letter^key)
			}
			return extract(t, fmt.Sprintf(form, fmt.Sprintf("%x", masked)), Markdown, nil).Text
		}
		first, again, other := text("desk@plot.test", 7), text("desk@plot.test", 90), text("shed@plot.test", 7)
		if first != again || first == other || strings.Contains(first, "desk") {
			t.Errorf("got %s, then %s, and %s for another address", first, again, other)
		}
	}
}
