// Package demosite is a small blog with the robots.txt of a typical one, mistakes included.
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
Disallow: /posts/

User-agent: GPTBot
Disallow: /

Sitemap: ` + origin + "/sitemap.xml\n"
}

// Handler serves the blog.
func Handler() http.Handler {
	html := template.Must(template.New("page").Parse(layout))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := "http://" + r.Host
		switch page, ok := pages[r.URL.Path]; {
		case ok:
			_ = html.Execute(w, page) // It fails only if the visitor has left.
		case r.URL.Path == "/planner.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, planner)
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
