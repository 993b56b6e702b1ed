package audit_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
)

const (
	origin = "https://site.example"
	// unknownHost is a name that DNS lacks.
	unknownHost = "unknown.example"
	private     = "User-agent: *\nDisallow: /private/\n"
	mapped      = "Sitemap: " + origin + "/map.xml\n"
	adCode      = `<ins class="adsbygoogle"></ins>`
)

// A site maps paths, or whole URLs on other origins, to their handlers. Anything else is a 404.
type site map[string]http.HandlerFunc

func (s site) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host == unknownHost {
		return nil, &net.DNSError{Name: unknownHost, Err: "no such host", IsNotFound: true}
	}
	handler, reply := s[strings.TrimPrefix(r.URL.String(), origin)], httptest.NewRecorder()
	if handler == nil {
		handler = http.NotFound
	}
	handler(reply, r)
	return reply.Result(), nil
}

func serve(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func text(body string) http.HandlerFunc { return serve(200, body, "Content-Type", "text/plain") }

func status(code int) http.HandlerFunc { return serve(code, "") }

func redirect(to string) http.HandlerFunc { return serve(301, "", "Location", to) }

// page takes markup, and URLs to link to. A part that starts with a link element goes into the head.
func page(parts ...string) http.HandlerFunc {
	head, body := "<!doctype html><head>", ""
	for _, part := range parts {
		switch {
		case strings.HasPrefix(part, "<link"):
			head += part
		case strings.HasPrefix(part, "<"):
			body += part
		default:
			body += `<a href="` + part + `">link</a>`
		}
	}
	return serve(200, head+body, "Content-Type", "text/html")
}

func meta(name, content string) string {
	return `<meta name="` + name + `" content="` + content + `">`
}

func sitemap(paths ...string) http.HandlerFunc {
	body := "<urlset>"
	for _, path := range paths {
		body += "<url><loc>" + origin + path + "</loc></url>"
	}
	return serve(200, body+"</urlset>", "Content-Type", "application/xml")
}

// toBingbot answers Bingbot in one way, and all others in another.
func toBingbot(special, usual http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "bingbot") {
			special(w, r)
		} else {
			usual(w, r)
		}
	}
}

func twoAgents(c *crawler.Crawler) { c.Agent, c.OtherAgents = "Googlebot", []string{"Bingbot"} }

// crawl makes an audit's crawl in fake time. Adjust may be nil.
func crawl(t *testing.T, s site, adjust func(*crawler.Crawler)) frontier.Store {
	t.Helper()
	c := crawler.Crawler{Transport: s, Store: &frontier.Memory{}, Inspect: true, Sitemaps: true}
	if adjust != nil {
		adjust(&c)
	}
	synctest.Test(t, func(t *testing.T) {
		if _, err := c.Run(t.Context(), origin); err != nil && !errors.Is(err, crawler.ErrNothingFetched) {
			t.Fatal(err)
		}
	})
	return c.Store
}

func judge(t *testing.T, store frontier.Store, options audit.Options) *audit.Result {
	t.Helper()
	result, err := audit.Run(t.Context(), store, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline gives each finding of an id as its level, its line if it has one, and its paths.
func outline(result *audit.Result, id string) string {
	var all []string
	for _, f := range result.Findings {
		if f.ID != id {
			continue
		}
		level := string(f.Level)
		if f.Line > 0 {
			level += fmt.Sprint(":", f.Line)
		}
		all = append(all, level+" "+strings.ReplaceAll(strings.Join(f.URLs, " "), origin, ""))
	}
	return strings.Join(all, "; ")
}

func first(t *testing.T, result *audit.Result, id string) audit.Finding {
	t.Helper()
	i := slices.IndexFunc(result.Findings, func(f audit.Finding) bool { return f.ID == id })
	if i < 0 {
		t.Fatalf("no %s among %v", id, result.Findings)
	}
	return result.Findings[i]
}

func access(t *testing.T, result *audit.Result, agent, path string) audit.Access {
	t.Helper()
	i := slices.IndexFunc(result.URLs, func(u audit.URL) bool { return u.URL == origin+path })
	for _, view := range result.Views {
		for _, bot := range view.Agents {
			if bot.Name == agent && i >= 0 {
				return view.Access[i]
			}
		}
	}
	t.Fatalf("the result says nothing of %s and %s", agent, path)
	return audit.Access{}
}
