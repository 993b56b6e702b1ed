package crawler_test

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

const shed = "User-agent: *\nDisallow: /shed\n"

func TestRobotsTxt(t *testing.T) {
	virtual(t, "comes first and binds links, redirects and sitemaps", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/robots.txt": text(shed + "Sitemap: /map\nSitemap: /shed/map\n"), "/": links("/shed/1", "/old", "/robots.txt"),
			"/old": moved("/shed/2"), "/map": text(site + "/shed/3\n" + site + "/lone"),
		})
		r := w.crawl(t, crawler.Crawler{Sitemaps: true})
		w.saw(t, "/robots.txt / /map /old /lone")
		r.is(t, "/shed/2", crawler.Blocked, `line 2 of robots.txt says "Disallow: /shed"`)
		want := (crawler.BlockingRule{Origin: site, Rule: "Disallow: /shed", Line: 2, URLs: 4})
		if len(r.Rules) != 1 || r.Rules[0] != want {
			t.Errorf("the blocking rules are %v", r.Rules)
		}
	})
	virtual(t, "is one for each scheme, with one pace for all spellings of the host", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/robots.txt": text("User-agent: *\nCrawl-delay: 3\n"), "https://a.test/robots.txt": text(shed),
			"/": links("HTTP://A.Test.:80/shed", "http://%61.test/shed", "https://a.test/shed", "https://a.test:443/x"),
		})
		w.crawl(t, crawler.Crawler{PerHost: 4})
		if got := w.times(); got != "0 3 6 9 12" {
			t.Errorf("requests at %s", got)
		}
		w.saw(t, "/robots.txt / /shed https://a.test/robots.txt https://a.test/x")
	})
	virtual(t, "is tried five times, and then the host is parked until the next run", func(t *testing.T) {
		w, c := newWeb(map[string]route{"/robots.txt": status(503)}), crawler.Crawler{Store: &frontier.Memory{}}
		r := w.crawl(t, c)
		if got := w.times(); got != "0 1 3 7 15" || len(r.Parked) != 1 || r.Queued != 1 || !errors.Is(r.err, crawler.ErrNothingFetched) {
			t.Fatalf("requests at %s; %+v, %v", got, r.Summary, r.err)
		}
		time.Sleep(time.Second)
		w = newWeb(nil)
		w.crawl(t, c).is(t, "/", crawler.Fetched, "")
	})
	virtual(t, "that is out of reach on one port holds up no other", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("http://a.test:81/", "/1"), "/1": links("/2"), "http://a.test:81/robots.txt": status(500)})
		r := w.crawl(t, crawler.Crawler{})
		r.is(t, "/2", crawler.Fetched, "")
		if !strings.HasPrefix(w.times(), "0 0 0 0 0 1 ") || r.Queued != 1 {
			t.Errorf("requests at %s, and %d queued", w.times(), r.Queued)
		}
	})
	virtual(t, "may redirect through other hosts, in their pace, and binds only its origin", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/robots.txt": moved("http://b.test/hop"), "http://b.test/hop": moved(site + "/back"), "/back": moved("http://b.test/rules"),
			"http://b.test/rules": text(shed), "http://b.test/robots.txt": text("User-agent: *\nCrawl-delay: 5\n"),
			"/": links("/shed"), "http://b.test/": links("/shed"),
		})
		r := w.crawl(t, crawler.Crawler{Delay: time.Second}, "http://b.test", site)
		r.is(t, "/shed", crawler.Blocked, "")
		r.is(t, "http://b.test/shed", crawler.Fetched, "")
		keptPace(t, w, func(host string, _ *hit) time.Duration {
			return map[string]time.Duration{"a.test": time.Second, "b.test": 5 * time.Second}[host]
		})
	})
	virtual(t, "is read again after a day, and a failure keeps the last copy", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/robots.txt": sequence(text(""), text("User-agent: *\nDisallow: /2\nDisallow: /4\n"), status(500)),
			"/":           links("/1", "/2", "/3", "/4"),
		})
		var r result
		for c := (crawler.Crawler{Store: &frontier.Memory{}, MaxPages: 1}); len(r.records) < 5; time.Sleep(25 * time.Hour) {
			r = w.crawl(t, c)
		}
		r.is(t, "/4", crawler.Blocked, "")
		w.saw(t, "/robots.txt / /robots.txt /1 /robots.txt /3 /robots.txt")
	})
	virtual(t, "is read again when it expires in the middle of a run", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/robots.txt": sequence(text(""), text(shed)), "/": links("/1", "/shed"), "/1": answer{takes: 20 * time.Second}.route(),
		})
		store := &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store, MaxPages: 1})
		time.Sleep(24*time.Hour - 10*time.Second)
		w.crawl(t, crawler.Crawler{Store: store}).is(t, "/shed", crawler.Blocked, "")
		w.saw(t, "/robots.txt / /1 /robots.txt")
	})
	for words, err := range map[string]error{
		"does not resolve":         &net.DNSError{Name: "a.test", IsNotFound: true},
		"certificate is not valid": &tls.CertificateVerificationError{Err: errors.New("expired")},
	} {
		virtual(t, "fails at once if the host "+words, func(t *testing.T) {
			w := newWeb(map[string]route{"/robots.txt": answer{err: err}.route()})
			r := w.crawl(t, crawler.Crawler{}, site+"/1", site+"/2")
			w.saw(t, "/robots.txt")
			r.is(t, "/2", crawler.Failed, words)
			if !errors.Is(r.err, crawler.ErrNothingFetched) {
				t.Errorf("the error is %v", r.err)
			}
		})
	}
}

func TestPagesSpeakForThemselves(t *testing.T) {
	virtual(t, "in XHTML too, where a script may close itself", func(t *testing.T) {
		const page = `<title>Secret</title><script src="/j.js"/><meta name="robots" content="noindex"/><a href="/1"/>`
		w := newWeb(map[string]route{"/": answer{body: page, header: http.Header{"Content-Type": {"application/xhtml+xml"}}}.route()})
		w.crawl(t, crawler.Crawler{}).is(t, "/", crawler.Fetched, "noindex")
		w.saw(t, "/robots.txt / /1")
	})
	virtual(t, "noindex, nofollow and a purpose", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/.well-known/tdmrep.json": text(`[{"location": "/art", "tdm-reservation": 1}]`),
			"/":                        html(`<a href=/hidden></a><a href=/end></a><a href=/art></a><a rel="ugc" href=/spam>`),
			"/hidden":                  html(`<title>Secret</title><a href=/beyond></a><meta name=own content=noindex>`),
			"/end":                     html(`<title>End</title><a href=/never>`, "X-Robots-Tag", "nofollow"),
			"/art":                     html(`<title>Secret</title>`),
		})
		var pages pageList
		r := w.crawl(t, crawler.Crawler{Agent: "own", Purpose: robots.AITraining, KeepBodies: true, OnPage: pages.add})
		w.saw(t, "/robots.txt /.well-known/tdmrep.json / /hidden /end /art /beyond")
		if pages.String() != "/ /end /beyond" || r.records["/end"].Title != "End" || r.records["/end"].Body == nil {
			t.Errorf("OnPage got %s, and the record of /end is %+v", &pages, r.records["/end"])
		}
		for _, url := range []string{"/hidden", "/art"} {
			if record := r.records[url]; !record.Withheld || record.Title != "" || record.Body != nil {
				t.Errorf("the record of %s is %+v", url, record)
			}
		}
	})
}

func TestAPurposeObeysTheLicence(t *testing.T) {
	const closed = `<rsl><content url="/art"><license><prohibits type="usage">ai-train</prohibits></license></content></rsl>`
	licensed := func(at string, license route) *web {
		return newWeb(map[string]route{
			site + "/robots.txt": text("License: " + at), "/": links("/art"),
			"/terms.xml": license, "https://a.test/terms.xml": license, "http://b.test/terms.xml": license,
		})
	}
	for _, at := range []string{"/terms.xml", "https://a.test/terms.xml", "http://b.test/terms.xml"} {
		virtual(t, at, func(t *testing.T) {
			r := licensed(at, text(closed)).crawl(t, crawler.Crawler{Purpose: robots.AITraining})
			if r.records["/"].Withheld || !r.records["/art"].Withheld {
				t.Errorf("the records are %+v", r.records)
			}
		})
		virtual(t, at+" is down, and costs no page", func(t *testing.T) {
			c := crawler.Crawler{Purpose: robots.AITraining, Store: &frontier.Memory{}}
			if r := licensed(at, status(503)).crawl(t, c); len(r.records) > 0 || len(r.Parked) != 1 {
				t.Errorf("the records are %+v, and parked are %+v", r.records, r.Parked)
			}
			time.Sleep(time.Second)
			if r := licensed(at, text(closed)).crawl(t, c); r.Fetched != 2 || !r.records["/art"].Withheld {
				t.Errorf("the next run has %+v", r.records)
			}
		})
	}
	virtual(t, "and without one it is not requested", func(t *testing.T) {
		w := licensed("/terms.xml", text(closed))
		w.crawl(t, crawler.Crawler{})
		w.saw(t, "/robots.txt / /art")
	})
	virtual(t, "of two sites that name each other's", func(t *testing.T) {
		w := newWeb(map[string]route{
			site + "/robots.txt": text("License: http://b.test/terms.xml"), "http://b.test/robots.txt": text("License: " + site + "/terms.xml"),
			"/terms.xml": text(closed), "http://b.test/terms.xml": text(closed),
		})
		if r := w.crawl(t, crawler.Crawler{Purpose: robots.AITraining}, site+"/art", "http://b.test/art"); r.Withheld != 2 {
			t.Errorf("the records are %+v", r.records)
		}
	})
}

func TestScope(t *testing.T) {
	elsewhere := links("http://www.a.test/", "http://sub.a.test/", "http://b.test/", "http://10.0.0.1/", "http://localhost/")
	for scope, want := range map[crawler.Scope]int{crawler.ScopeHost: 2, crawler.ScopeDomain: 3, crawler.ScopeAny: 4} {
		virtual(t, string(scope), func(t *testing.T) {
			w := newWeb(map[string]route{"/": elsewhere})
			r := w.crawl(t, crawler.Crawler{Scope: scope, Header: http.Header{"authorization": {"key"}}})
			if r.Fetched != want || len(w.hits) != 2*want {
				t.Errorf("fetched %d pages with %d requests", r.Fetched, len(w.hits))
			}
			for _, h := range w.hits {
				if (h.header.Get("Authorization") != "") != strings.HasPrefix(h.url, site) {
					t.Errorf("%s got the header %v", h.url, h.header)
				}
			}
			if scope == crawler.ScopeAny {
				r.is(t, "http://10.0.0.1/", crawler.Failed, "private address")
			}
		})
	}
	virtual(t, "follows a seed that has moved for good, in later runs too", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": moved("http://b.test/"), "http://b.test/": links("/1"), "http://b.test/1": links("/2"),
			"/away": status(302, "Location", "http://c.test/"),
		})
		c := crawler.Crawler{Store: &frontier.Memory{}, MaxPages: 1}
		w.crawl(t, c)
		c.MaxPages = 0
		r := w.crawl(t, c, site+"/away")
		r.is(t, "http://b.test/2", crawler.Fetched, "")
		r.is(t, "/away", crawler.Redirect, "out of scope")
	})
	virtual(t, "keeps robots.txt from leading to a private address", func(t *testing.T) {
		w := newWeb(map[string]route{"/robots.txt": moved("http://192.168.0.1/robots.txt")})
		w.crawl(t, crawler.Crawler{}).is(t, "/", crawler.Failed, "private address")
		w.saw(t, "/robots.txt")
	})
}

func TestSessionIDs(t *testing.T) {
	routes := map[string]route{
		"/": links("/a?PHPSESSID=1", "/b?PHPSESSID=1", "/old", "/later"), "/old": moved("/c;jsessionid=1"),
		"/later": links("/a", "/a?PHPSESSID=2", "/c"),
	}
	virtual(t, "make no second page", func(t *testing.T) {
		w := newWeb(routes)
		w.crawl(t, crawler.Crawler{})
		w.saw(t, "/robots.txt / /old /later /a?PHPSESSID=1 /b?PHPSESSID=1 /c")
	})
	virtual(t, "that are forbidden hide no page that is linked without one", func(t *testing.T) {
		w := newWeb(routes)
		w.routes[site+"/robots.txt"] = text("User-agent: *\nDisallow: /*PHPSESSID\nDisallow: /*;\n")
		r := w.crawl(t, crawler.Crawler{})
		w.saw(t, "/robots.txt / /old /later /a /c")
		r.is(t, "/b?PHPSESSID=1", crawler.Blocked, "line 2")
	})
}

func TestAnAgentThatIsRefusedRobotsTxtObeysAnothersCopy(t *testing.T) {
	for _, agents := range [][]string{{"mannerbot", "GPTBot"}, {"GPTBot", "mannerbot"}} {
		virtual(t, "with "+agents[0]+" first", func(t *testing.T) {
			firewall := func(r *http.Request) answer {
				if strings.Contains(r.UserAgent(), "GPTBot") {
					return status(403)(r)
				}
				return text(shed + "\nCrawl-delay: 2")(r)
			}
			w := newWeb(map[string]route{"/robots.txt": firewall, "/": links("/shed", "/1")})
			r := w.crawl(t, crawler.Crawler{Agent: agents[0], OtherAgents: agents[1:], Delay: time.Second})
			r.is(t, "/shed", crawler.Blocked, "")
			r.is(t, "/1", crawler.Fetched, "")
			if slices.ContainsFunc(w.hits, func(h *hit) bool { return h.url == site+"/shed" }) {
				t.Error("/shed was requested")
			}
		})
	}
}
