package scan

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
)

func pick(random *rand.Rand, from ...string) string { return from[random.IntN(len(from))] }

// scraps are the pieces of syntax that change a tokenizer's state.
var scraps = strings.Split(`<|<|>|>|>|/>|</|/|=|"|'| | |`+"\n|\r\n|\r|\t|\f|\x00|\xff|"+
	`<!--|-->|--!>|-|!|<!|<?|<![CDATA[|]]>|<!DOCTYPE |x|é|ſ|,|;|#|0|`+
	`<a |<A |<area |<frame |<base |<meta |<link |<img |<p |</a |<body>|</head>|<svg>|<svg |</svg>|`+
	`<script>|<script |</script>|</SCRIPT |<style>|<style/>|</style>|<title>|</title>|<textarea>|</textarea>|`+
	`<iframe |</iframe>|<xmp>|</xmp>|<noembed>|</noembed>|<noframes>|</noframes>|<noscript>|</noscript>|`+
	`href=| href="| HREF='| src=| rel=| name=| content=|nofollow|UGC|stylesheet|canonical|<a href=1>|<a href="2">|`+
	`<meta http-equiv=refresh content="0|url=|; URL = |&|&amp;|&amp|&copy|&not|&notin;|&#|&#x|&#38;|41|&semi;|&nGt;`, "|")

// soup is a short page of scraps in any order.
func soup(random *rand.Rand) []byte {
	var page []byte
	for range random.IntN(60) {
		page = append(page, pick(random, scraps...)...)
	}
	return page
}

// quoted is a short page in which tags that do not matter have quotes and brackets in any order.
func quoted(random *rand.Rand) []byte {
	var page []byte
	for range random.IntN(30) {
		page = append(page, pick(random, "<p ", "</p ", ">", ">", "x", "=", `="`, "= '", `"`, "'", " ", "<a href=1>", "<")...)
	}
	return page
}

// article is a plausible page of about 30 KB with 51 links, in mixed styles of markup.
func article(random *rand.Rand) []byte {
	page := []byte(`<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>Notes on tea</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/site.css">
<style>nav > a { color: teal }</style><script>for (let i = 0; i < 3; i++) show("<p>" + i)</script></head><body>`)
	for link := range 51 {
		page = fmt.Appendf(page, "\n<div class=\"card card-%d\" data-id='%d'>\n  <p>", link%7, link)
		for len(page) < (link+1)*30000/51-60 {
			word := pick(random, "the ", "kettle ", "is ", "nearly ", "boiling, ", "café ", "&amp; ", "leaves\n")
			if random.IntN(30) == 0 {
				word = pick(random, "<em>hot</em> ", `<span class="term">oolong</span> `, "<br/>", "<!-- note -->",
					`<img src="/cup.png" alt="A cup">`)
			}
			page = append(page, word...)
		}
		page = fmt.Appendf(page, pick(random,
			`<a href="/notes/%d">`, `<a class="more" href="../%d.html" title="More">`, `<A HREF=/n/%d>`,
			`<a href='/find?page=%d&amp;by=date' rel="nofollow noopener">`)+"more</a></p>\n</div>", link)
	}
	return append(page, "</body></html>"...)
}

func generate(count int, page func(*rand.Rand) []byte) (pages [][]byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		pages = append(pages, page(random))
	}
	return pages
}

// corpora returns generated articles and, if MANNERBOT_TEST_SITE names a folder,
// the .html files under it.
func corpora(tb testing.TB) map[string][][]byte {
	all := map[string][][]byte{"articles": generate(20, article)}
	folder := os.Getenv("MANNERBOT_TEST_SITE")
	if folder == "" {
		return all
	}
	site := os.DirFS(folder)
	err := fs.WalkDir(site, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".html" {
			return err
		}
		page, err := fs.ReadFile(site, name)
		all["site"] = append(all["site"], page)
		return err
	})
	if err != nil || len(all["site"]) == 0 {
		tb.Fatalf("reading .html files under %s: found %d, error %v", folder, len(all["site"]), err)
	}
	return all
}
