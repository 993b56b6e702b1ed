package crawler_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

func pageOf(content, footer string) route {
	return html("<main>" + content + "</main><footer>" + footer + "</footer>")
}

// refresh visits the crawl again a while later, and returns the home page's record.
func (w *web) refresh(t *testing.T, c crawler.Crawler) crawler.Record {
	t.Helper()
	time.Sleep(time.Minute)
	c.Refresh = true
	return w.crawl(t, c).records["/"]
}

func TestText(t *testing.T) {
	virtual(t, "and its hash leave out the furniture", func(t *testing.T) {
		w := newWeb(map[string]route{"/a": pageOf("abc", "1"), "/b": pageOf("<b>abc</b>", "2"), "/notes": text("abc")})
		r := w.crawl(t, crawler.Crawler{Text: crawler.PlainText}, site+"/a", site+"/b", site+"/notes")
		const hashOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
		for url, want := range map[string]string{"/a": "abc" + hashOfABC, "/b": "abc" + hashOfABC, "/notes": "abc" + hashOfABC} {
			if got := r.records[url]; got.Text+got.Hash != want {
				t.Errorf("%s has the text %q and the hash %q", url, got.Text, got.Hash)
			}
		}
	})
	virtual(t, "that cannot be made costs neither the record nor the links", func(t *testing.T) {
		w := newWeb(map[string]route{"/": html("<a href=/next></a>" + strings.Repeat("<div>", 600))})
		r := w.crawl(t, crawler.Crawler{Text: crawler.Markdown})
		r.is(t, "/next", crawler.Fetched, "")
		if home := r.records["/"]; home.Outcome != crawler.Fetched || home.Hash != "" || !strings.Contains(home.TextError, "512") {
			t.Errorf("got %+v", home)
		}
	})
}

func TestTextIsWithheld(t *testing.T) {
	const secret = `<html lang=en><meta name=description content=Secret><link rel=canonical href=/secret>Secret`
	for name, later := range map[string]route{
		"by a tag":     html(secret + `<meta name=robots content=noindex>`),
		"by a purpose": html(secret+"s", "Content-Signal", "ai-train=no"),
		"by a 304":     status(304, "X-Robots-Tag", "noindex"),
	} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": sequence(html(secret, "ETag", `"1"`), later)})
			c := crawler.Crawler{Store: &frontier.Memory{}, Text: crawler.Markdown, Purpose: robots.AITraining, KeepBodies: true}
			w.crawl(t, c)
			w.refresh(t, c)
			for r, err := range crawler.Records(t.Context(), c.Store, true) {
				content := r.Text + r.Hash + r.Description + r.Lang + r.Canonical + r.Diff + string(r.Body)
				if err != nil || !r.Withheld || r.Change != crawler.Changed || content != "" {
					t.Errorf("got %+v and %v", r, err)
				}
			}
		})
	}
}

func TestComparison(t *testing.T) {
	byContent := crawler.Crawler{Compare: crawler.CompareContent}
	byBody := crawler.Crawler{Compare: crawler.CompareBody, Text: crawler.Markdown}
	withText, withBodies := crawler.Crawler{Text: crawler.Markdown}, crawler.Crawler{KeepBodies: true}
	clock, price := pageOf("12", "10:01"), pageOf("14", "10:00")
	for _, c := range []struct {
		name          string
		first, second crawler.Crawler
		later         route
		want          crawler.Change
		hasDiff       bool
	}{
		{"of bodies counts a clock", byBody, withText, clock, crawler.Changed, false},
		{"is of content if there is text", withText, withText, clock, crawler.Unchanged, false},
		{"of bodies shows a price", byBody, withText, price, crawler.Changed, true},
		{"of content ignores a clock", byContent, crawler.Crawler{}, clock, crawler.Unchanged, false},
		{"of content shows a price", byContent, crawler.Crawler{}, price, crawler.Changed, true},
		{"of content counts the title", byContent, byContent, html("<title>New</title><main>12</main>"), crawler.Changed, false},
		{"of content can start from a kept body", withBodies, byContent, clock, crawler.Unchanged, false},
		{"of content shows a price against a kept body", withBodies, byContent, price, crawler.Changed, true},
		{"of content needs earlier content", crawler.Crawler{}, byContent, clock, crawler.Changed, false},
		{"counts no selector that leaves the text alone", byContent, crawler.Crawler{Drop: []string{"nav"}}, clock, crawler.Unchanged, false},
	} {
		virtual(t, c.name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": sequence(pageOf("12", "10:00"), c.later)})
			c.first.Store = &frontier.Memory{}
			c.second.Store = c.first.Store
			w.crawl(t, c.first)
			got := w.refresh(t, c.second)
			if got.Change != c.want || strings.HasSuffix(got.Diff, "-12\n+14\n") != c.hasDiff || !c.hasDiff && got.Diff != "" {
				t.Errorf("it is %s, with the diff %q", got.Change, got.Diff)
			}
		})
	}
}

func TestAPassingFaultKeepsTheContent(t *testing.T) {
	for name, fault := range map[string]route{
		"500": status(500), "429": status(429), "no reply": answer{err: io.ErrUnexpectedEOF}.route(),
	} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": pageOf("12", "")})
			c := crawler.Crawler{Store: &frontier.Memory{}, Compare: crawler.CompareContent, KeepBodies: true}
			first := w.crawl(t, c, site, site+"/healthy").records["/"]
			w.routes[site+"/"] = fault
			for range 2 {
				got := w.refresh(t, c)
				if got.Change != crawler.Unknown || got.Text != "12" || len(got.Body) == 0 || !got.Captured.Equal(first.Time) {
					t.Errorf("during the fault it is %+v", got)
				}
			}
			w.routes[site+"/"] = pageOf("12", "")
			if got := w.refresh(t, c); got.Change != crawler.Unchanged {
				t.Errorf("after the fault it is %s", got.Change)
			}
		})
	}
}
