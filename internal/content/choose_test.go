package content

import (
	"fmt"
	"strings"
	"testing"
)

func links(word string, n int) (list string) {
	for i := range n {
		list += fmt.Sprintf(`<li><a href="/%d">%s number %d</a></li>`, i, word, i)
	}
	return "<ul>" + list + "</ul>"
}

// In each page, every KEEP is content and every DROP is boilerplate.
func TestMainContent(t *testing.T) {
	title := "<h1>KEEP</h1>"
	text := title + prose + prose
	remark := `<div class="comment"><div class="avatar">DROP</div>` +
		`<p>%s I planted mine in May, and they had all bolted by the end of August.</p></div>`
	for _, c := range []struct{ name, page string }{
		{"main", `<div>DROP` + prose + prose + `</div><main>` + title + `</main>`},
		{"a title before main", `<header><h1>DROP</h1>` + prose + `</header><div>` + text + `</div><main>KEEP` + prose + `</main>`},
		{"a hashed class", `<main>` + text + `<div class="note__adKqa">KEEP</div></main>`},
		{"two main parts", `<main>KEEP</main><p>DROP</p><div role="main">` + text + `</div>`},
		{"an empty main", `<main></main><div>` + text + `</div><footer>DROP</footer>`},
		{"a page of links", `<div role="main">` + title + links("KEEP", 30) + `</div><div>DROP` + prose + `</div>`},
		{"unmarked links", title + links("KEEP", 30) + `<div class="site-footer">DROP` + prose + `</div>`},
		{"links in a nav", `<nav>DROP</nav><main>` + title + `<nav>` + links("KEEP", 30) + `</nav></main>`},
		{"nothing but a nav", `<nav>` + links("KEEP", 3) + `</nav>`},
		{"a table of contents", `<main><nav>DROP</nav><section>` + text + `<nav class="contents">` + links("KEEP", 3) +
			`</nav></section></main>`},
		{"a lone article", `<p>DROP</p><article><header>` + title + `KEEP</header>` + prose + `<footer>KEEP</footer></article><p>DROP</p>`},
		{"a list of articles", `<article>` + text + prose + `</article><article>KEEP` + prose + `</article>`},
		{"no marks", `<div>` + links("DROP", 5) + `</div><div>` + text + links("KEEP", 3) +
			`</div><div><h2>KEEP</h2><ul><li>KEEP</ul></div>`},
		{"sections without h1", `<div><h2>KEEP</h2></div><div><h2>KEEP</h2>` + prose + `</div><div><h2>See also</h2>` + links("KEEP",
			3) + `</div>`},
		{"landmarks", `<header><a href="/">DROP</a></header><div role="search">DROP</div>` + text +
			`<aside>DROP</aside><dialog>DROP</dialog>`},
		{"a long archive", `<div>` + text + `</div><aside>` + links("DROP", 900) + `</aside>`},
		{"the author's asides", `<main>` + text + `<aside>KEEP</aside><blockquote>a<footer><a href="/">KEEP</a></footer></blockquote>` +
			`</main>`},
		{"teasers", `<main><article>` + text + prose + prose + `</article><div>` + links("DROP", 3) + `</div></main>`},
		{"further reading", `<main><div>` + text + prose + prose + `</div>` + links("KEEP", 3) + `</main>`},
		{"a few comments", `<main><div>` + text + `</div><div id="comments">` + fmt.Sprintf(remark, "DROP") + `</div></main>`},
		{"a thread", `<main>` + title + `<div class="comments">` + strings.Repeat(fmt.Sprintf(remark, "KEEP"), 9) + `</div></main>`},
		{"a restaurant's menu", `<main>` + text + `<ul class="menu">` + strings.Repeat("<li>KEEP soup, 4.50", 9) + `</ul></main>`},
		{"a shop's grid", `<main>` + text + `<div class="filter-results">` + strings.Repeat(`<a href="/a"><img>KEEP $12.50</a>`, 4) +
			`</div></main>`},
		{"a misnamed wrapper", `<div class="sidebar-layout"><div class="sidebar">DROP</div><div class="has-ads">KEEP</div><div>` + text},
		{"ids from headings", `<main>` + text + `<section id="cookies"><h2>KEEP</h2></section><h2 id="comments">KEEP</h2></main>`},
		{"names in a sentence", `<main>` + text + `<p>Press <span class="menu">KEEP</span> or <button>KEEP</button>` +
			`<i class="sr-only">DROP</i></p></main>`},
		{"names among paragraphs", `<main>` + text + `<h2 class="share">KEEP</h2><p class="menu">KEEP</p></main>`},
		{"names in a table", `<main>` + text + `<table><tr><th>Note<tr><td class="comment">KEEP</table></main>`},
		{"overlays and widgets", `<main>` + text + `<div id="cookieBar">DROP</div><div class="share">DROP</div><form>DROP<select>` +
			`<option>DROP</form></main>`},
		{"other pages", `<main>` + text + `<div class="related">` + links("DROP", 3) + `</div><div><h2>You may also like</h2>` +
			links("DROP", 3)},
		{"hidden", `<main>` + text + `<p hidden>DROP<p style="DISPLAY: none">DROP<p class="d-none">DROP<p class="hidden md:block">KEEP`},
		{"folded", `<main>` + text + `<div role="tabpanel" hidden>KEEP</div><details><summary>KEEP</summary>KEEP</details></main>`},
		{"an answer", `<main>` + text + `<h3><button aria-expanded=false aria-controls=p1>KEEP</button></h3><p id=p1 hidden>KEEP</main>`},
		{"an accordion", `<main>` + text + `<div class=accordion><button>KEEP</button><div>KEEP</div></div></main>`},
		{"a price in a form", `<main>` + text + `<form><p class=price>KEEP $25</p><button>DROP</button></form></main>`},
		{"footnotes", `<main>` + text + `<footer class=footnotes><ol><li>KEEP</ol></footer></main>`},
		{"a hidden main", `<main hidden><h1>DROP</h1>` + prose + `</main><main>` + title + `</main>`},
		{"a main that is only a title", `<main>` + title + `</main><section>KEEP` + strings.Repeat(prose, 20) + `</section>`},
		{"hidden until loaded", `<p>Loading</p><div style="display:none"><h2>KEEP</h2>` + prose + `</div>`},
		{"noscript", `<body><noscript>DROP</noscript><div>Loading</div><noscript><nav>DROP</nav>` + text + `</noscript>`},
		{"a shadow root", `<x-card><template shadowrootmode="open">KEEP</template><template>DROP</template></x-card>`},
		{"streamed parts", `<main>` + title + `<template id="B:1"></template></main><div hidden id="S:1">KEEP<template id="P:2">` +
			`</template></div><div hidden id="S:2">KEEP<template id="P:1"></template></div><div hidden id="S:3">DROP</div>`},
		{"a quoted post", `<main>` + text + `<div class="social-embed"><blockquote>KEEP</blockquote></div></main>`},
		{"an inset of links", `<main>` + text + `<section><h2>DROP</h2>` + links("DROP", 2) + `</section>` + prose + `</main>`},
		{"an inset of contents", `<main>` + text + `<div><h2>KEEP</h2><a href="#a">KEEP one</a> <a href="#b">KEEP two</a></div>` + prose},
		{"a wiki's skip links", `<main>` + title + `<a class="mw-jump-link" href="#mw-head">DROP to navigation</a><div>` + prose},
	} {
		checkKept(t, c.name, c.page)
	}
}

// checkKept checks that the text has every KEEP of the page, and no DROP.
func checkKept(t *testing.T, name, page string) {
	t.Helper()
	got := extract(t, page, Plain, nil).Text
	if strings.Count(got, "KEEP") != strings.Count(page, "KEEP") || strings.Contains(got, "DROP") {
		t.Errorf("%s: got\n%.900s", name, strings.ReplaceAll(got, prose[3:len(prose)-5], "(prose)"))
	}
}

func TestAThreadKeepsItsAuthors(t *testing.T) {
	for name, post := range map[string]string{
		"in a side column": `<article><aside><h3 class="username">KEEP</h3><a href="/rank">DROP Gardener</a></aside><div>%s</div></article>`,
		"in a signature":   `<div class="answer"><div>%s</div><div class="post-signature"><a href="/users/7">KEEP</a> DROP</div></div>`,
		"in a footer":      `<li class="comment"><footer><b itemprop="author">KEEP</b> <a href="/#1">DROP</a></footer><div>%s</div></li>`,
	} {
		for _, head := range []string{"", declaration} {
			checkKept(t, name, head+`<main><h1>KEEP</h1>`+strings.Repeat(fmt.Sprintf(post, prose), 4)+`</main>`)
		}
	}
}

func TestIsProfile(t *testing.T) {
	for address, want := range map[string]bool{
		"/u/ada": true, "members/7": true, "/profile?id=7": true, "/forum/memberlist.php?u=7": true,
		"/menu/soup": false, "/users": false, "/user-guide/": false, "/find?u/": false,
	} {
		if isProfile(address) != want {
			t.Errorf("%s gave %v", address, !want)
		}
	}
}
