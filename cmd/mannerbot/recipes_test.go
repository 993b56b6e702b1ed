package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

// recipeSite is the demo's blog with docs, a price that changes, an account, a dead link and a firewall.
func recipeSite() http.Handler {
	site := http.NewServeMux()
	page := func(path, body string) {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>"+body) })
	}
	site.Handle("/", demosite.Handler())
	page("/docs/{$}", `<nav><a href=/>Home</a></nav><main><h1>Docs</h1><a href=tools>Tools</a></main>`)
	page("/docs/tools", `<main><h1>Tools</h1><p>Oil the <b>shears</b>.</p></main>`)
	page("/account/orders", `<title>Orders</title>`)
	var visits atomic.Int64
	site.HandleFunc("/posts/compost", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><main><p>A bag costs %d.</p><a href=/sold-out>More</a></main>`, visits.Add(1))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isAccount := strings.HasPrefix(r.URL.Path, "/account/")
		switch {
		case strings.Contains(r.UserAgent(), "ClaudeBot") && r.URL.Path != "/robots.txt":
			w.WriteHeader(http.StatusForbidden)
		case isAccount && r.Header.Get("Cookie") != "session=1":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/account/logout":
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "0", Path: "/"})
		case r.URL.Path == "/account/":
			_, _ = io.WriteString(w, `<!doctype html><a href=logout>Log out</a><a href=orders>Orders</a>`)
		default:
			site.ServeHTTP(w, r)
		}
	})
}

// recipeResults has, for the heading of each task in the manual, its last exit status and what its output or a file must hold.
var recipeResults = map[string]struct {
	status     exitStatus
	file, want string
}{
	"A site's docs as Markdown files":         {0, "docs/*/docs/tools.md", `Oil the \*\*shears\*\*`},
	"Watch a site for changes":                {0, "", `(?s)^changed .*/posts/compost.*\+A bag costs 2`},
	"A JavaScript site":                       {0, "pages.jsonl", `"rendered":true.*March: onions`},
	"Behind a login":                          {0, "pages.jsonl", `"title":"Orders"`},
	"An archive":                              {0, "site/*/planner.js", `onions`},
	"Check a move":                            {exitFindings, "moved.csv", `/sold-out,404,.*,false,`},
	"Check a build in CI":                     {exitFindings, "audit.sarif", `(?s)"uri": "public/index.html".*"ruleId": "broken-link"`},
	"A weekly audit":                          {0, "", `The audit has nothing new; \d+ errors`},
	"Keep AI training out":                    {exitFindings, "", `closes every page to .*GPTBot`},
	"Broken links on the live site":           {exitFindings, "links.csv", `/sold-out,404,.*/posts/compost`},
	"Why AdSense or Google cannot see a page": {exitFindings, "", `Disallow: /2026/`},
	"Can AdSense read my pages?":              {exitFindings, "report.html", `Mediapartners-Google`},
	"Which AI bots can read me":               {exitFindings, "", `ClaudeBot .* refused \d+ of \d+ \(403\)`},
}

func TestRecipes(t *testing.T) {
	t.Parallel()
	for title, result := range recipeResults {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			recipe := manualSection(t, title)
			if strings.Contains(codeBlocks(t, recipe, "sh")[0], "--render") {
				needBrowser(t)
			}
			site, folder := httptest.NewServer(recipeSite()), t.TempDir()
			defer site.Close()
			writeFile(t, filepath.Join(folder, "cookies.txt"), "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1\n")

			writeFile(t, filepath.Join(folder, "old-urls.txt"), site.URL+"/docs/\n"+site.URL+"/sold-out\n")
			if err := os.CopyFS(folder, fstest.MapFS{"public/index.html": {Data: []byte(`<a href="/gone">`)}}); err != nil {
				t.Fatal(err)
			}

			var last typedCommand
			var output string
			for _, last = range typeCommands(t, recipe, site.URL, folder) {
				output += last.stdout
			}
			if files, _ := filepath.Glob(filepath.Join(folder, result.file)); result.file != "" && files != nil {
				text, _ := os.ReadFile(files[0])
				output = string(text)
			}
			if result.want == "" || last.status != result.status || !regexp.MustCompile(result.want).MatchString(output) {
				t.Errorf("status %d, and no %s in:\n%s\n%s", last.status, result.want, output, last.stderr)
			}
		})
	}
}

// manualSection returns the text under a heading that stands once in the manual.
func manualSection(t *testing.T, title string) string {
	t.Helper()
	var found []string
	for _, page := range manualPages() {
		if _, rest, ok := strings.Cut(readManual(t, page), "\n## "+title+"\n"); ok {
			section, _, _ := strings.Cut(rest, "\n## ")
			found = append(found, section)
		}
	}
	if len(found) != 1 {
		t.Fatalf("%d pages have the heading %q", len(found), title)
	}
	return found[0]
}

func needBrowser(t *testing.T) {
	t.Helper()
	_, err := tryBrowser(t.Context())
	if err != nil && os.Getenv("MANNERBOT_TEST_NO_SKIP") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
}
