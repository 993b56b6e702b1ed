package crawler_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// door is a page that sends anyone without its cookie another way.
func door(away route) route {
	return func(r *http.Request) answer {
		if strings.Contains(r.Header.Get("Cookie"), "in=1") {
			return links()(r)
		}
		return away(r)
	}
}

func letIn(to string) route { return status(302, "Location", to, "Set-Cookie", "in=1") }

func TestDetours(t *testing.T) {
	toGate := status(302, "Location", "/gate")
	for name, c := range map[string]struct {
		routes map[string]route
		saw    string
	}{
		"that is linked too": {map[string]route{"/": links("/a", "/gate"), "/gate": letIn("/a")}, "/ /a /gate /a"},
		"that several pages share": {
			map[string]route{"/": links("/a", "/b"), "/gate": letIn("/a")}, "/ /a /b /gate /a /b",
		},
		"of two hops": {
			map[string]route{"/": links("/a", "/b"), "/gate": status(302, "Location", "/set"), "/set": letIn("/b")},
			"/ /a /b /gate /set /b /a",
		},
		"whose first cookie is gone": {
			map[string]route{
				"/": links("/gate", "/out"), "/out": html("<a href=/a>", "Set-Cookie", "in=0"), "/gate": sequence(letIn("/"), letIn("/a")),
			},
			"/ /gate /out /a /gate /a",
		},
	} {
		virtual(t, "lead back from a URL "+name, func(t *testing.T) {
			c.routes["/a"], c.routes["/b"] = door(toGate), door(toGate)
			w := newWeb(c.routes)
			w.crawl(t, crawler.Crawler{}).is(t, "/a", crawler.Fetched, "")
			w.saw(t, "/robots.txt "+c.saw)
		})
	}
	virtual(t, "are taken again by a run that lacks the cookie", func(t *testing.T) {
		w := newWeb(map[string]route{"/a": door(toGate), "/b": door(toGate), "/gate": sequence(letIn("/a"), letIn("/b"))})
		c := crawler.Crawler{Store: &frontier.Memory{}}
		w.crawl(t, c, site+"/a")
		time.Sleep(time.Second)
		w.crawl(t, c, site+"/b").is(t, "/b", crawler.Fetched, "")
		w.saw(t, "/robots.txt /a /gate /a /b /gate /b")
	})
	virtual(t, "lose none of a thousand pages", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links(numbered(1000)...), "/gate": letIn("/0")})
		for _, path := range numbered(1000) {
			w.routes[site+path] = door(toGate)
		}
		if r := w.crawl(t, crawler.Crawler{}); r.Fetched != 1001 {
			t.Errorf("%+v", r.Summary)
		}
	})
	for name, c := range map[string]struct {
		gate route
		most int
	}{"lead elsewhere": {letIn("/login"), 205}, "never let anyone in": {letIn("/0"), 450}} {
		virtual(t, "cost few requests if they "+name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": links(numbered(200)...), "/gate": c.gate})
			for _, path := range numbered(200) {
				w.routes[site+path] = toGate
			}
			if r := w.crawl(t, crawler.Crawler{}); len(w.hits) > c.most || r.Queued != 0 {
				t.Errorf("%d requests; %+v", len(w.hits), r.Summary)
			}
		})
	}
}

func TestDetoursThatBeginWithAStepForEachPage(t *testing.T) {
	virtual(t, "lose no page", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/a", "/b"), "/set": letIn("/a")})
		for _, name := range []string{"a", "b"} {
			w.routes[site+"/"+name] = door(status(302, "Location", "/login?to="+name))
			w.routes[site+"/login?to="+name] = status(302, "Location", "/set")
		}
		w.crawl(t, crawler.Crawler{}).is(t, "/b", crawler.Fetched, "")
	})
}

func TestARefreshThroughADetour(t *testing.T) {
	virtual(t, "compares the page with itself", func(t *testing.T) {
		inside := sequence(pageOf("12", ""), pageOf("12", ""), pageOf("14", ""), status(500))
		w := newWeb(map[string]route{"/gate": letIn("/"), "/": func(r *http.Request) answer {
			if r.Header.Get("Cookie") == "" {
				return status(302, "Location", "/gate")(r)
			}
			return inside(r)
		}})
		c := crawler.Crawler{Store: &frontier.Memory{}, Text: crawler.PlainText}
		w.crawl(t, c)
		if got := w.refresh(t, c); got.Change != crawler.Unchanged {
			t.Errorf("the same page is %s", got.Change)
		}
		if got := w.refresh(t, c); got.Change != crawler.Changed || !strings.Contains(got.Diff, "-12\n+14") {
			t.Errorf("a new price is %s, with the diff %q", got.Change, got.Diff)
		}
		if got := w.refresh(t, c); got.Change != crawler.Unknown || got.Text != "14" {
			t.Errorf("after a fault the page is %s, with the text %q", got.Change, got.Text)
		}
	})
}
