package demosite

import "html/template"

type page struct {
	Title        string
	Body         template.HTML
	Links        []string
	Ads, NoIndex bool
	// Script, if set, writes all that the page shows.
	Script string
}

var pages = map[string]page{
	"/": {
		Title: "The Allotment", Ads: true, Body: "<p>Notes from a small plot on heavy clay.</p>",
		Links: []string{"/posts/garlic", "/posts/compost", "/planner", "/2026/11/", "/drafts.html", "/admin/"},
	},
	"/posts/garlic": {
		Title: "Garlic goes in before the frost", Ads: true, Links: []string{"/", "/posts/compost", "/thanks.html"},
		Body: "<p>It needs a <em>cold</em> month to split.</p><ol><li>Plant the fattest cloves.</li><li>Cover them with straw.</li></ol>",
	},
	"/posts/compost": {
		Title: "Turning the compost", Ads: true, Links: []string{"/", "/posts/garlic"},
		Body: "<p>Turn the heap when its middle has cooled.</p>",
	},
	"/posts/seeds": {Title: "Only the sitemap knows this page", Ads: true, Body: "<p>Order the beans early.</p>", Links: []string{"/"}},
	"/planner":     {Title: "Sowing planner", Script: "/planner.js"},
	"/2026/11/":    {Title: "Archive: November", Ads: true, Links: []string{"/posts/garlic"}},
	"/drafts.html": {Title: "Drafts, not ready for anyone", Links: []string{"/"}},
	"/thanks.html": {Title: "Thanks for subscribing", NoIndex: true, Links: []string{"/"}},
	"/admin/":      {Title: "Sign in"},
}

// listed are the pages in the sitemap.
var listed = []string{"/", "/posts/garlic", "/posts/compost", "/posts/seeds", "/2026/11/"}

// The ad slot loads nothing, so the blog works without a network in a browser too.
const layout = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{{.Title}}</title>
{{if .NoIndex}}<meta name="robots" content="noindex">{{end}}</head>
<body>
{{- if .Script}}
<div id="app"></div><script src="{{.Script}}"></script>
{{- else}}
<nav><ul>{{range .Links}}<li><a href="{{.}}">{{.}}</a></li>{{end}}</ul></nav>
<main><h1>{{.Title}}</h1>{{.Body}}</main>
{{if .Ads}}<ins class="adsbygoogle"></ins>{{end}}
<footer>Written in the shed.</footer>
{{- end}}
</body></html>
`

const planner = `const crops = { March: "onions", May: "beans", November: "garlic" };
const items = Object.entries(crops).map(([month, crop]) => "<li>" + month + ": " + crop + "</li>");
document.getElementById("app").innerHTML = "<main><h1>What to sow</h1><ul>" + items.join("") + "</ul></main>";
`
