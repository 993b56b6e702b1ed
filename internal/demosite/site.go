// Package demosite is a small blog with the robots.txt of a typical one, mistake included.
package demosite

import (
	"fmt"
	"html/template"
	"io"
	"net/http"
)

// Robots returns the blog's robots.txt when it is served at origin.
func Robots(origin string) string {
	return `User-agent: *
Disallow: /2026/
Disallow: /admin/
Disallow: drafts.html

User-agent: Mediapartners-Google
Disallow: /admin/

User-agent: GPTBot
Disallow: /

Sitemap: ` + origin + "/sitemap.xml\n"
}

type page struct {
	Title        string
	Links        []string
	Ads, NoIndex bool
}

var pages = map[string]page{
	"/":                     {Title: "The Allotment", Ads: true, Links: []string{"/posts/garlic", "/posts/compost", "/2026/10/", "/2026/11/", "/drafts.html", "/admin/"}},
	"/posts/garlic":         {Title: "Garlic goes in before the frost", Ads: true, Links: []string{"/", "/posts/compost", "/thanks.html"}},
	"/posts/compost":        {Title: "Turning the compost", Ads: true, Links: []string{"/", "/posts/garlic"}},
	"/posts/seed-catalogue": {Title: "Only the sitemap knows this page", Ads: true, Links: []string{"/"}},
	"/2026/10/":             {Title: "Archive: October", Ads: true, Links: []string{"/posts/compost"}},
	"/2026/11/":             {Title: "Archive: November", Ads: true, Links: []string{"/posts/garlic"}},
	"/drafts.html":          {Title: "Drafts, not ready for anyone", Links: []string{"/"}},
	"/thanks.html":          {Title: "Thanks for subscribing", NoIndex: true, Links: []string{"/"}},
	"/admin/":               {Title: "Sign in"},
}

var listed = []string{"/", "/posts/garlic", "/posts/compost", "/posts/seed-catalogue", "/2026/11/"}

// The ad slot loads nothing, so the blog works without a network in a browser too.
const layout = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{{.Title}}</title>
{{if .NoIndex}}<meta name="robots" content="noindex">{{end}}</head>
<body><h1>{{.Title}}</h1>
{{if .Ads}}<ins class="adsbygoogle"></ins>{{end}}
<ul>{{range .Links}}<li><a href="{{.}}">{{.}}</a></li>{{end}}</ul>
</body></html>
`

// Handler serves the blog.
func Handler() http.Handler {
	html := template.Must(template.New("page").Parse(layout))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := "http://" + r.Host
		switch page, ok := pages[r.URL.Path]; {
		case ok:
			_ = html.Execute(w, page) // It fails only if the visitor has left.
		case r.URL.Path == "/robots.txt":
			_, _ = io.WriteString(w, Robots(origin))
		case r.URL.Path == "/ads.txt":
			fmt.Fprintln(w, "google.com, pub-0000000000000000, DIRECT")
		case r.URL.Path == "/sitemap.xml":
			w.Header().Set("Content-Type", "application/xml")
			fmt.Fprintln(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
			for _, path := range listed {
				fmt.Fprintf(w, "<url><loc>%s%s</loc></url>\n", template.HTMLEscapeString(origin), path)
			}
			fmt.Fprintln(w, "</urlset>")
		default:
			http.NotFound(w, r)
		}
	})
}
