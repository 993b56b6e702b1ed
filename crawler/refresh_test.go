package crawler_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

const prose = "Sow the leeks in spring, and earth them up as they grow, so that their stems stay white and tender."

// A garden is a home page and nine beds, and a crawl of them that keeps text and bodies.
type garden struct {
	*web
	crawler.Crawler
	t *testing.T
}

// beds has no spare room, since parallel tests append to it.
var beds = slices.Clip(series("/%d", 9))

func bed(name string, hrefs ...string) route {
	body := "<title>Bed " + name + "</title><main><p>" + prose + " KEPT " + name + "</p></main><nav>"
	for _, href := range hrefs {
		body += `<a href="` + href + `"></a>`
	}
	return html(body)
}

func newGarden(t *testing.T) *garden {
	g := &garden{web: newWeb(map[string]route{"/": bed("home", beds...)}), t: t}
	g.Crawler = crawler.Crawler{Store: &frontier.Memory{}, Text: crawler.PlainText, KeepBodies: true}
	for _, path := range beds {
		g.set(bed(path, "/"), path)
	}
	return g
}

func (g *garden) set(to route, paths ...string) {
	for _, path := range paths {
		g.routes[whole(path)] = to
	}
}

// night crawls the garden a day later, for the first time or again.
func (g *garden) night() result {
	g.t.Helper()
	time.Sleep(24 * time.Hour)
	g.hits = nil
	r := g.crawl(g.t, g.Crawler)
	g.Refresh = true
	return r
}

// keeps checks how many pages have their good content, in the state and in what the run told.
func (g *garden) keeps(r result, want, outages int) {
	g.t.Helper()
	stored, told := 0, 0
	for record, err := range crawler.Records(g.t.Context(), g.Store, true) {
		if err == nil && record.HasContent() && strings.Contains(string(record.Body), "KEPT") {
			stored++
		}
	}
	for _, record := range r.records {
		if record.HasContent() && strings.Contains(string(record.Body), "KEPT") {
			told++
		}
	}
	if stored != want || told != want || len(r.Outages) != outages {
		g.t.Errorf("%d pages are stored and %d told, want %d; the outages are %+v, want %d; the error is %v",
			stored, told, want, r.Outages, outages, r.err)
	}
}

func badNights() map[string]route {
	return map[string]route{
		"404": status(404), "403": status(403), "emptied": html(""), "to a login": status(302, "Location", "/login"),
		"moved":     moved("/elsewhere"),
		"noindex":   html("<meta name=robots content=noindex>Back soon"),
		"not found": html("<title>Page not found</title><h1>Page not found</h1>"),
		"a form":    html("<title>Log in</title><form>Password: <input type=password></form>"),
		"a stub under its own title": func(r *http.Request) answer {
			name := cmp.Or(strings.TrimSuffix(r.URL.Path, "/"), "home")
			return html("<title>Bed " + name + "</title><main><h1>" + r.URL.Path + " </h1> Error establishing a connection </main>")(r)
		},
		"a notice": func(r *http.Request) answer {
			return html("<title>Maintenance</title><main>We will be back at " + r.URL.Path + " soon.</main>")(r)
		},
	}
}

func TestAnOutageDestroysNothing(t *testing.T) {
	for name, fault := range badNights() {
		for _, format := range []crawler.TextFormat{"", crawler.PlainText} {
			virtual(t, fmt.Sprint(name, "/", format), func(t *testing.T) {
				g := newGarden(t)
				g.Text = format
				g.night()
				g.set(fault, append(beds, "/")...)
				for range 2 {
					r := g.night()
					g.keeps(r, 10, 1)
					if got := r.records["/3"]; got.Change != crawler.Unknown || got.Reason == "" || r.Kept != 10 {
						t.Errorf("%d are kept, and one is %s: %q", r.Kept, got.Change, got.Reason)
					}
				}
				g.routes = newGarden(t).routes
				if got := g.night().records["/3"]; got.Change != crawler.Unchanged {
					t.Errorf("afterwards it is %s", got.Change)
				}

				g.set(fault, beds...)
				g.AcceptLosses = true
				g.keeps(g.night(), 1, 0)
			})
		}
	}
	virtual(t, "closed by robots.txt", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(text("User-agent: *\nDisallow: /"), "/robots.txt")
		g.keeps(g.night(), 10, 1)
	})
	virtual(t, "that a run has seen only the start of", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(status(404), append(beds, "/")...)
		g.Delay, g.MaxTime = time.Second, 4500*time.Millisecond
		g.keeps(g.night(), 10, 0)
		g.routes, g.MaxTime = newGarden(t).routes, 0
		g.keeps(g.night(), 10, 0)
	})
}

func TestAnOutageBelowAnUnharmedSeed(t *testing.T) {
	nights := badNights()
	nights["cut short"] = func(r *http.Request) answer { return html("<title>Bed " + r.URL.Path + "</title><main>S")(r) }
	for name, fault := range nights {
		virtual(t, name, func(t *testing.T) {
			g := newGarden(t)
			g.set(bed("home", "/list"), "/")
			g.set(bed("/list", beds...), "/list")
			g.night()
			g.set(fault, append(beds, "/list")...)
			g.keeps(g.night(), 11, 1)
		})
	}
}

func TestAPartOfAPageDoesNotReplaceIt(t *testing.T) {
	virtual(t, "", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(answer{status: 206, header: http.Header{"Content-Range": {"bytes 0-9/500"}}, body: "<title>Bed"}.route(), beds[0])
		g.keeps(g.night(), 10, 0)
	})
}

func TestANoticesDateDoesNotHideThePagesReturn(t *testing.T) {
	virtual(t, "", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(html("<title>Maintenance</title>Back soon", "Last-Modified", "Sat, 01 Jan 2000 00:00:00 GMT"), beds[0])
		g.keeps(g.night(), 9, 0)
		g.set(func(r *http.Request) answer {
			if r.Header.Get("If-Modified-Since") != "" {
				return answer{status: http.StatusNotModified}
			}
			return bed(beds[0])(r)
		}, beds[0])
		g.keeps(g.night(), 10, 0)
	})
}

func TestANoticeDoesNotReplaceAnAsset(t *testing.T) {
	virtual(t, "", func(t *testing.T) {
		g := newGarden(t)
		g.Assets = true
		g.set(html("<link rel=stylesheet href=/a.css><main>"+prose), "/")
		sheet := typed("text/css", "/* KEPT */")
		for _, reply := range []route{sheet, html("<title>Maintenance</title>Back soon"), sheet} {
			g.set(reply, "/a.css")
			r := g.night()
			g.keeps(r, 1, 0)
			if !r.records["/a.css"].Asset {
				t.Errorf("it is no asset: %+v", r.records["/a.css"])
			}
		}
	})
}

func TestAnOrdinaryNightIsNoOutage(t *testing.T) {
	for name, fault := range badNights() {
		virtual(t, "two pages: "+name, func(t *testing.T) {
			g := newGarden(t)
			g.night()
			g.set(fault, "/1", "/2")
			want := 8
			if slices.Contains([]string{"403", "emptied", "to a login", "a form"}, name) {
				want = 10
			}
			g.keeps(g.night(), want, 0)
			if got := g.night().records["/1"].Change; want == 8 && got != crawler.Unchanged {
				t.Errorf("a night later it is %s", got)
			}
		})
	}
	virtual(t, "listings that expire, and are no longer linked", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(status(410), beds[2:]...)
		g.set(bed("home", beds[0]), "/")
		r := g.night()
		g.keeps(r, 3, 0)
		if linked, orphan := r.records[beds[0]], r.records[beds[1]]; linked.Unlinked || !orphan.Unlinked || !r.records[beds[2]].Unlinked {
			t.Errorf("the linked page says %t, and the other %t", linked.Unlinked, orphan.Unlinked)
		}
	})
	virtual(t, "refusals that grow from night to night", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		for refused := 2; refused <= 8; refused += 2 {
			g.set(status(403), beds[:refused]...)
			g.keeps(g.night(), 10, 0)
		}
	})
	virtual(t, "a purpose that every page refuses", func(t *testing.T) {
		g := newGarden(t)
		g.Purpose = robots.AITraining
		g.night()
		g.set(text("User-agent: *\nContent-Signal: ai-train=no"), "/robots.txt")
		g.keeps(g.night(), 0, 0)
	})
	virtual(t, "a site that is written anew", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		for _, path := range beds {
			g.set(html("<title>"+path+"</title><main>Quite other words on "+path), path)
		}
		r := g.night()
		g.keeps(r, 1, 0)
		if got := r.records["/1"]; got.Change != crawler.Changed || !strings.Contains(got.Diff, "+Quite other") {
			t.Errorf("it is %s, with the diff %q", got.Change, got.Diff)
		}
	})
}

func TestABadNightLeavesNoTrace(t *testing.T) {
	for name, fault := range badNights() {
		virtual(t, "on URLs that had no content: "+name, func(t *testing.T) {
			g := newGarden(t)
			g.set(status(404), "/1")
			g.set(html("<meta name=robots content=noindex>"), "/2")
			g.set(moved("/"), "/3")
			usual := maps.Clone(g.routes)
			g.night()
			g.set(fault, append(beds, "/")...)
			nights := []result{g.night(), g.night()}
			g.routes = usual
			for i, r := range append(nights, g.night()) {
				for _, url := range append(beds, "/") {
					record := r.records[url]
					isEmpty := slices.Contains([]string{"/1", "/2", "/3"}, url)
					if record.Change != crawler.Unknown && record.Change != crawler.Unchanged || record.HasContent() == isEmpty {
						t.Errorf("on night %d, %s is %s: %s", i, url, record.Change, record.Outcome)
					}
				}
			}
			g.set(bed("new"), "/1", "/2", "/3")
			g.keeps(g.night(), 10, 0)
		})
	}
	virtual(t, "of where a seed redirected", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(status(302, "Location", "/closed"), "/")
		g.set(html("Back soon"), "/closed")
		g.night()
		g.routes = newGarden(t).routes
		g.set(status(404), "/closed")
		if r := g.night(); r.Missed != nil {
			t.Errorf("missed are %+v", r.Missed)
		}
	})
}

func TestAWelcomePageDoesNotUnlinkWhatALoginSaw(t *testing.T) {
	virtual(t, "while the private pages answer 404", func(t *testing.T) {
		g := newGarden(t)
		g.Header = http.Header{"Authorization": {"secret"}}
		g.night()
		g.set(status(404), beds...)
		for _, welcome := range []string{"<title>Welcome</title>Join us", "<main><p>" + prose + "</main><nav><a href=/login></a>"} {
			g.set(html(welcome), "/")
			g.keeps(g.night(), 10, 1)
		}
	})
	virtual(t, "while most of them lead to the login, night after night", func(t *testing.T) {
		g := newGarden(t)
		g.Header = http.Header{"Authorization": {"secret"}}
		g.night()
		g.set(bed("home", beds[6:]...), "/")
		g.set(status(302, "Location", "/login"), beds[:6]...)
		for range 3 {
			if r := g.night(); r.Outages == nil && r.LoginEnded == nil {
				t.Errorf("%+v", r.Summary)
			}
		}
	})
}

func TestAnAuditLeavesItsChangesToTheNextCrawl(t *testing.T) {
	virtual(t, "which writes them once", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(bed("edited", "/"), "/1")
		g.Inspect = true
		g.night()
		if got := g.night().records["/1"].Change; got != crawler.Unchanged {
			t.Errorf("to the second audit it is %s", got)
		}
		g.Inspect = false
		for _, want := range []crawler.Change{crawler.Changed, crawler.Unchanged} {
			if got := g.night().records["/1"].Change; got != want {
				t.Errorf("it is %s, want %s", got, want)
			}
		}
	})
}

func TestALinkOnAnUnmodifiedPageCounts(t *testing.T) {
	virtual(t, "though the first crawl noted no links", func(t *testing.T) {
		g := newGarden(t)
		g.set(func(r *http.Request) answer {
			a := bed("home", beds...)(r)
			a.header.Set("ETag", `"1"`)
			if r.Header.Get("If-None-Match") != "" {
				a.status = http.StatusNotModified
			}
			return a
		}, "/")
		g.night()
		g.set(status(404), beds...)
		g.keeps(g.night(), 10, 1)
	})
}

func TestWhatASettingLeavesOutStays(t *testing.T) {
	for field, narrow := range map[string]func(*garden){
		"Include":  func(g *garden) { g.Include = []*regexp.Regexp{regexp.MustCompile("/blog/")} },
		"Exclude":  func(g *garden) { g.Exclude = []*regexp.Regexp{regexp.MustCompile(`/\d`)} },
		"MaxDepth": func(g *garden) { g.MaxDepth = -1 },
	} {
		virtual(t, field, func(t *testing.T) {
			g := newGarden(t)
			g.night()
			g.set(html("<title>Bed /1</title><main>KEPT, and edited"), "/1")
			g.night()
			narrow(g)
			for range 2 {
				r := g.night()
				g.keeps(r, 10, 0)
				g.saw(t, "/robots.txt /")
				if got := r.records["/1"]; r.Untouched[field] != 9 || got.Change != "" || got.LastChange != crawler.Changed {
					t.Errorf("untouched are %v, and one is %q after %q", r.Untouched, got.Change, got.LastChange)
				}
				g.Include, g.Exclude, g.MaxDepth = nil, nil, 0
			}
			g.Unset = []string{field}
			if r := g.night(); r.Untouched != nil || len(g.hits) != 11 {
				t.Errorf("without it, %v are untouched after %d requests", r.Untouched, len(g.hits))
			}
		})
	}
	virtual(t, "a page over the limit", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.MaxBytes = 10
		g.keeps(g.night(), 10, 0)
	})
}

func TestAssetsLastAsLongAsAPageNeedsThem(t *testing.T) {
	picture := answer{body: "KEPT", header: http.Header{"Content-Type": {"image/png"}}}.route()
	showing := func(name string) route { return html("<title>Bed</title><p>KEPT</p><img src=" + name + ">") }
	virtual(t, "also if they are lost with it", func(t *testing.T) {
		g := newGarden(t)
		g.Assets = true
		g.set(showing("/a.png"), "/1")
		g.set(showing("/b.png"), "/2")
		g.set(picture, "/a.png", "/b.png")
		g.night()
		g.set(status(403), "/1")
		g.set(status(404), "/a.png", "/b.png")
		if r := g.night(); len(r.records["/a.png"].Body) == 0 || r.records["/b.png"].Change != crawler.Gone {
			t.Errorf("the kept page's picture is %+v, and the other's %+v", r.records["/a.png"], r.records["/b.png"])
		}
	})
	virtual(t, "and if most are lost at once", func(t *testing.T) {
		g := newGarden(t)
		g.Assets = true
		pictures := series("/%d.png", 3)
		for i, path := range pictures {
			g.set(showing(path), beds[i])
		}
		g.set(picture, pictures...)
		g.night()
		g.set(status(404), pictures...)
		g.keeps(g.night(), 13, 0)
	})
	virtual(t, "and no longer", func(t *testing.T) {
		g := newGarden(t)
		g.Assets = true
		var r result
		for night := range 6 {
			pixel := fmt.Sprint("/pixel.png?t=", night)
			g.set(showing(pixel), "/1")
			g.set(picture, pixel)
			r = g.night()
		}
		g.keeps(r, 11, 0)
		if old := r.records["/pixel.png?t=4"]; len(r.records) != 12 || old.Change != crawler.Gone {
			t.Errorf("there are %d records, and last night's picture is %s", len(r.records), old.Change)
		}
	})
}

func TestARefreshEndsWhenItsChangesAreWritten(t *testing.T) {
	virtual(t, "until then they come again", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.set(status(404), "/1")
		full := errors.New("the disk is full")
		g.OnFinish = func(context.Context, *crawler.Summary, error) error { return full }
		if r := g.night(); !errors.Is(r.err, full) {
			t.Errorf("the error is %v", r.err)
		}
		g.OnFinish = nil
		if r := g.night(); r.records["/1"].Change != crawler.Gone || len(g.hits) != 0 {
			t.Errorf("after %d requests it is %s", len(g.hits), r.records["/1"].Change)
		}
		if got := g.night().records["/1"]; got.Change != crawler.Unchanged || got.LastChange != crawler.Gone {
			t.Errorf("a night later it is %s after %s", got.Change, got.LastChange)
		}
	})
}

func TestAPartialRefresh(t *testing.T) {
	virtual(t, "asks first where change is likely, and in time everywhere", func(t *testing.T) {
		g := newGarden(t)
		edit := func(night int) { g.set(bed(fmt.Sprint(night), "/"), "/7") }
		for night := range 6 {
			edit(night)
			g.night()
		}
		g.Revisit = 1
		edit(6)
		r := g.night()
		g.saw(t, "/robots.txt / /7")
		if len(r.records) != 10 || r.records["/7"].Change != crawler.Changed || r.records["/1"].Change != "" {
			t.Errorf("%d records, with the changes %q and %q", len(r.records), r.records["/7"].Change, r.records["/1"].Change)
		}
		asked := map[string]bool{}
		for night := range 20 {
			edit(7 + night)
			g.night()
			asked[g.hits[2].url] = true
		}
		if len(asked) != len(beds) {
			t.Errorf("it has asked only for %v", asked)
		}
	})
	virtual(t, "asks for what a sitemap dates anew", func(t *testing.T) {
		g := newGarden(t)
		list := func(dates ...string) {
			body := "<urlset>"
			for i, date := range dates {
				body += fmt.Sprintf("<url><loc>%s/%d</loc><lastmod>%s</lastmod></url>", site, i+1, date)
			}
			g.set(text(body+"</urlset>"), "/sitemap.xml")
		}
		list("2020-01-01", "2020-01-01")
		g.Sitemaps = true
		g.night()
		g.Revisit = -1
		list("2020-01-01", "2020-01-02")
		r := g.night()
		g.keeps(r, 10, 0)
		g.saw(t, "/robots.txt / /sitemap.xml /2")
		if got := r.records["/sitemap.xml"].Change; got != crawler.Unchanged {
			t.Errorf("a new date has made the sitemap itself %s", got)
		}
		g.night()
		g.saw(t, "/robots.txt / /sitemap.xml")

		list("2020-01-03", "2020-01-02")
		g.set(sequence(status(403), bed("edited")), "/1")
		g.night()
		if got := g.night().records["/1"].Change; got != crawler.Changed {
			t.Errorf("a night after it was refused, it is %q", got)
		}
	})
	virtual(t, "loses nothing on the later nights of an outage", func(t *testing.T) {
		g := newGarden(t)
		g.set(bed("home", "/list"), "/")
		g.set(bed("/list", beds...), "/list")
		g.night()
		g.Revisit = 4
		g.set(badNights()["a notice"], append(beds, "/list")...)
		for range 3 {
			g.keeps(g.night(), 11, 1)
		}
	})
	virtual(t, "takes the end of old pages for no outage while new ones come", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.Revisit = 4
		g.set(bed("home", append(beds, "/new")...), "/")
		g.set(bed("new"), "/new")
		g.set(status(404), beds...)
		g.keeps(g.night(), 7, 0)
	})
	virtual(t, "loses nothing to an outage, however few pages it visits", func(t *testing.T) {
		g := newGarden(t)
		g.night()
		g.Revisit = 1
		for _, fault := range []string{"404", "a notice"} {
			g.set(badNights()[fault], append(beds, "/")...)
			g.keeps(g.night(), 10, 1)
		}
	})
}

// A laggingStore takes its time to show the job, so that what it shows may be out of date.
type laggingStore struct {
	frontier.Store
	takes time.Duration
}

func (s laggingStore) Job(ctx context.Context, from int) ([][]byte, error) {
	defer time.Sleep(s.takes)
	return s.Store.Job(ctx, from)
}

func TestAFleetJudgesAnOutageTogether(t *testing.T) {
	for _, lag := range []time.Duration{0, 5 * time.Millisecond, 1500 * time.Millisecond} {
		virtual(t, fmt.Sprint("if a second process is behind by ", lag), func(t *testing.T) {
			g := newGarden(t)
			g.Delay, g.fleet = time.Second, true
			g.night()
			g.set(status(404), append(beds, "/")...)
			time.Sleep(time.Hour)
			var processes sync.WaitGroup
			for i := range 2 {
				c := g.Crawler
				c.Store, c.MaxTime = laggingStore{g.Store, time.Duration(i) * lag}, time.Duration(3+30*i)*time.Second
				processes.Go(func() {
					c.Transport = g.web
					if summary, err := c.Run(t.Context()); summary == nil || i == 1 && (len(summary.Outages) != 1 || summary.Outages[0].Harmed != 10) {
						t.Errorf("%+v, %v", summary, err)
					}
				})
			}
			processes.Wait()
			g.Refresh = false
			g.keeps(g.night(), 10, 0)
		})
	}
}
