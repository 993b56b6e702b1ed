package export

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

func bed(n int, words string) crawler.Record {
	r := withText(fmt.Sprint("/", n), words)
	r.Title, r.Body, r.Bytes, r.Depth = words, []byte(words), len(words), min(n, 1)
	return r
}

// garden is a crawl of a seed and nine pages. From the given one on, each is changed by edit, or not reached if that is nil.
func garden(from int, edit func(*crawler.Record)) (records []crawler.Record) {
	for n := range 10 {
		r := bed(n, fmt.Sprint("KEPT ", n))
		if n >= from && edit == nil {
			break
		}
		if n >= from {
			edit(&r)
		}
		records = append(records, r)
	}
	return records
}

func answers(status int) func(*crawler.Record) {
	return func(r *crawler.Record) {
		*r = crawler.Record{URL: r.URL, Depth: r.Depth, Outcome: crawler.Failed, Status: status, Reason: "an error"}
	}
}

func says(words string) func(*crawler.Record) {
	return func(r *crawler.Record) {
		url, depth := r.URL, r.Depth
		*r = bed(0, strings.ReplaceAll(words, "URL", url))
		r.URL, r.Depth = url, depth
	}
}

// everyOutput runs a test on each format, as a file or a folder, that holds a good garden.
func everyOutput(t *testing.T, test func(t *testing.T, o Output, dir string)) {
	for _, o := range []Output{
		{Path: "a.jsonl"}, {Path: "a.csv"}, {Path: "a.txt"}, {Path: "a.md"}, {Path: "a.warc"}, {Path: "a.warc.gz"}, {Path: "a.wacz"},
		{Path: "docs/", Format: Markdown}, {Path: "site/", Format: Mirror},
	} {
		t.Run(o.Path, func(t *testing.T) {
			dir := t.TempDir()
			o.Path, o.Purpose = dir+"/"+o.Path, robots.AITraining
			run(t, o, garden(10, nil)...)
			test(t, o, dir)
		})
	}
}

// copyIn returns the older copy's files as they are now.
func copyIn(t *testing.T, o Output) map[string]string {
	if o.isFolder() {
		return filesIn(t, o.Path)
	}
	return map[string]string{"": string(must(os.ReadFile(o.Path)))}
}

func TestABadNightDestroysNothing(t *testing.T) {
	moved := crawler.Record{URL: "https://a.test/0", Outcome: crawler.Redirect, Status: 302, Location: "https://a.test/enter"}
	failedSitemap := crawler.Record{URL: "https://a.test/s.xml", Sitemap: true, Outcome: crawler.Failed, Status: 503}
	for name, night := range map[string]struct {
		records []crawler.Record
		end     ending
		private bool
	}{
		"the seed is gone":         {records: garden(0, answers(404))[:1]},
		"the pages are gone":       {records: garden(3, answers(404))},
		"a firewall":               {records: garden(1, answers(403))},
		"the pages are empty":      {records: garden(1, says(""))},
		"the pages are alike":      {records: garden(0, says("Back soon"))},
		"a page without links":     {records: garden(0, says("Back soon"))[:1]},
		"all leads to a login":     {records: []crawler.Record{moved, withText("/enter", "", withheld)}},
		"all says noindex":         {records: garden(0, func(r *crawler.Record) { r.NoIndex = true })},
		"a hub is refused":         {records: garden(1, answers(403))[:2]},
		"a hub fails":              {records: garden(2, answers(503))[:3]},
		"a hub is a notice":        {records: garden(2, says("Back soon"))[:3]},
		"the sitemap fails":        {records: append(garden(1, nil), failedSitemap)},
		"teasers":                  {records: append(garden(1, says("Members only: URL")), withText("/login", "", withheld)), private: true},
		"the host is parked":       {end: ending{parked: []string{"a.test"}}},
		"it is down until the end": {records: garden(0, answers(503))[:1], end: ending{limit: crawler.StoppedByMaxTime}},
	} {
		t.Run(name, func(t *testing.T) {
			everyOutput(t, func(t *testing.T, o Output, _ string) {
				before := copyIn(t, o)
				for range 2 {
					p := begin(t, o, night.records...)
					p.layout.crawl.Private = night.private
					loss := finish(t, p, night.end)
					if loss == nil || len(loss.Outages) != 1 || loss.Outages[0].Pages != 10 || !maps.Equal(before, copyIn(t, o)) {
						t.Fatalf("the loss is %+v, and the copy is %q", loss, copyIn(t, o))
					}
					if _, err := os.Stat(loss.Partial); o.isFolder() != (err != nil) {
						t.Errorf("the run's own file is %q: %v", loss.Partial, err)
					}
				}
			})
		})
	}
}

func TestAnOrdinaryNightReplacesTheCopy(t *testing.T) {
	refuses := func(r *crawler.Record) { r.Usage = robots.Usage{robots.AITraining: false} }
	settled := func(r *crawler.Record) { answers(410)(r); r.Change = crawler.Gone }
	for name, night := range map[string]struct {
		records []crawler.Record
		end     ending
		// shrinks is set if the older file is kept beside the new one.
		accept, shrinks bool
		// kept is how many of the old files a folder still has.
		kept int
	}{
		"a few are gone":         {records: garden(6, answers(404)), kept: 6},
		"all have a new price":   {records: garden(0, says("Price at URL"))},
		"listings have expired":  {records: append(garden(2, nil)[1:], bed(0, "Today")), kept: 9, shrinks: true},
		"all refuse the purpose": {records: garden(0, refuses)},
		"the state has judged":   {records: garden(2, settled), kept: 2},
		"the user accepts it":    {records: garden(1, answers(403)), accept: true, kept: 1},
		"the seed alone":         {records: []crawler.Record{bed(0, "Today")}, end: ending{narrowed: true}, kept: 9},
		"another site":           {records: []crawler.Record{withText("https://b.test/", "Other")}, kept: 10, shrinks: true},
	} {
		t.Run(name, func(t *testing.T) {
			everyOutput(t, func(t *testing.T, o Output, dir string) {
				before := copyIn(t, o)
				o.AcceptLosses = night.accept
				if loss := finish(t, begin(t, o, night.records...), night.end); loss != nil {
					t.Fatal(loss)
				}
				after := copyIn(t, o)
				if kept := strings.Count(fmt.Sprint(after), "\nKEPT") + strings.Count(fmt.Sprint(after), ":KEPT"); o.isFolder() && kept != night.kept {
					t.Errorf("%d old files are left: %q", kept, after)
				}
				company := must(filepath.Glob(dir + "/*.replaced.*"))
				if maps.Equal(before, after) || len(must(os.ReadDir(dir))) != 1+len(company) || (company != nil) != (night.shrinks && !o.isFolder()) {
					t.Errorf("the copy is as before, or has company: %v", must(os.ReadDir(dir)))
				}
			})
		})
	}
}

func TestPagesThatAreRefusedOneByOneNeverAddUpToAnOutage(t *testing.T) {
	o := Output{Path: t.TempDir(), Format: Markdown}
	for _, from := range []int{10, 7, 4, 2, 2} {
		if report := run(t, o, garden(from, answers(403))...); report.Stale.Count != 10-from || len(filesIn(t, o.Path)) != 10 {
			t.Fatalf("with %d pages open, the report is %+v", from, report)
		}
	}
}

func TestARunThatIsCutShortOrKilledKeepsTheCopy(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, dir string) {
		before, night := copyIn(t, o), garden(0, says("Back soon"))[:2]
		p := begin(t, o, night...)
		if !maps.Equal(before, copyIn(t, o)) {
			t.Errorf("a kill would leave %q", copyIn(t, o))
		}
		if finish(t, p, ending{cutShort: true}) == nil && !o.isFolder() || !maps.Equal(before, copyIn(t, o)) {
			t.Errorf("it left %q", copyIn(t, o))
		}
		// A crawl that goes on from its state only adds.
		finish(t, begin(t, o, append(garden(10, nil), bed(10, "More"))...), ending{cutShort: true})
		if maps.Equal(before, copyIn(t, o)) || len(must(filepath.Glob(dir+"/*.part"))) > 0 {
			t.Errorf("it left %v", must(os.ReadDir(dir)))
		}
	})
}

func TestALimitKeepsOnlyACopyThatHasMore(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		loss := finish(t, begin(t, o, garden(3, nil)...), ending{limit: crawler.StoppedByMaxPages})
		if (loss == nil) != o.isFolder() {
			t.Errorf("got %v", loss)
		}
		if loss := finish(t, begin(t, o, garden(9, answers(404))...), ending{limit: crawler.StoppedByMaxPages}); loss != nil {
			t.Errorf("under the same limit, one page that has gone gives %v", loss)
		}
	})
}

func TestOnePageOutlastsItsSiteBeingDown(t *testing.T) {
	for _, name := range []string{"a.jsonl", "a.csv", "a.txt", "a.md", "a.wacz"} {
		o := Output{Path: filepath.Join(t.TempDir(), name)}
		run(t, o, garden(1, nil)...)
		if finish(t, begin(t, o, garden(0, answers(503))[0]), ending{}) == nil || finish(t, begin(t, o), ending{parked: []string{"a.test"}}) == nil {
			t.Errorf("%s is replaced", name)
		}
	}
}

func TestChangesReplaceOnlyOlderChanges(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		if o.isFolder() {
			return
		}
		night := func(changed int, end ending) *Report {
			records := garden(0, func(r *crawler.Record) { r.Change = crawler.Unchanged })
			records[changed].Change = crawler.Changed
			p := begin(t, Output{Path: o.Path, Changes: true}, records...)
			finish(t, p, end)
			return p.report
		}
		whole := copyIn(t, o)
		if report := night(1, ending{}); report.Loss != nil || !maps.Equal(whole, copyIn(t, Output{Path: report.OlderFile})) {
			t.Errorf("over a whole copy, the report is %+v", report)
		}
		first := copyIn(t, o)
		if report := night(2, ending{cutShort: true}); report.Loss == nil || !maps.Equal(first, copyIn(t, o)) {
			t.Errorf("when cut short, the report is %+v", report)
		}
		if report := night(2, ending{}); report.Loss != nil || report.OlderFile != "" || maps.Equal(first, copyIn(t, o)) {
			t.Errorf("over older changes, the report is %+v", report)
		}
	})
}

func TestPagesBehindAFaultAreKeptBesideTheNewFile(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		before, p := copyIn(t, o), begin(t, o, garden(6, answers(503))[:7]...)
		if loss := finish(t, p, ending{}); loss != nil {
			t.Fatal(loss)
		}
		if older := cmp.Or(p.report.OlderFile, o.Path); !maps.Equal(before, copyIn(t, Output{Path: older, Format: o.Format})) {
			t.Errorf("the report is %+v", p.report)
		}
	})
}

func TestErrorsInThePlaceOfLongPagesAreAnOutage(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		if strings.HasSuffix(o.Path, ".txt") {
			return // Titles do not show it.
		}
		run(t, o, garden(0, says("URL "+strings.Repeat("Leeks grow here. ", 40)))...)
		before := copyIn(t, o)
		if loss := finish(t, begin(t, o, garden(0, says("Error in URL"))...), ending{}); loss == nil || !maps.Equal(before, copyIn(t, o)) {
			t.Errorf("the loss is %v", loss)
		}
	})
}

func TestTheRepliesToFormsAreNoPagesOfAnOlderArchive(t *testing.T) {
	for _, name := range []string{"a.wacz", "a.warc"} {
		o := Output{Path: filepath.Join(t.TempDir(), name)}
		records := garden(1, func(r *crawler.Record) { r.Method = http.MethodPost })
		run(t, o, records...)
		if report := run(t, o, records...); report.Loss != nil || report.OlderFile != "" {
			t.Errorf("the same crawl again into %s gives %+v", name, report)
		}
	}
}

func TestAMoveNeedsToBeAcceptedOnlyOnce(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		moved := crawler.Record{URL: "https://a.test/0", Outcome: crawler.Redirect, Status: 301, Location: "https://b.test/"}
		for night, accept := range []bool{false, true, false} {
			o.AcceptLosses = accept
			if loss := finish(t, begin(t, o, moved, withText(moved.Location, "Moved")), ending{}); (loss != nil) != (night == 0) {
				t.Errorf("on night %d, the loss is %v", night, loss)
			}
		}
	})
}

func TestAMirrorKeepsItsAssetsThroughAnOutage(t *testing.T) {
	o := Output{Path: t.TempDir(), Format: Mirror}
	asset := func(r crawler.Record) crawler.Record { r.Asset, r.Depth = true, 1; return r }
	run(t, o, append(garden(10, nil), asset(reply("/a.png", "image/png", "\x89PNG")), asset(reply("/b.css", "text/css", "p{}")))...)
	before, gone := filesIn(t, o.Path), reply("/b.css", "", "")
	answers(404)(&gone)
	night := append(garden(0, says("Back soon")), asset(page("/a.png", "<p>Back soon")), asset(gone))
	loss := finish(t, begin(t, o, night...), ending{})
	if after := filesIn(t, o.Path); loss == nil || !maps.Equal(before, after) {
		t.Errorf("got %v, and the files %q", loss, after)
	}
}

func TestAnEditedFileOfAMirrorStays(t *testing.T) {
	dir := t.TempDir()
	copyTo(t, dir, page("/", `<a href="/b">Old</a>`), page("/b", "Old"))
	name := filepath.Join(dir, "a.test", "index.html")
	edited := bytes.Replace(must(os.ReadFile(name)), []byte("Old"), []byte("Mine"), 1)
	check(t, os.WriteFile(name, edited, 0o600))
	files, report := copyTo(t, dir, page("/", `<a href="/b">New</a>`), page("/b", "New"))
	expect(t, files, map[string]string{"a.test/index.html": withoutPolicy(string(edited)), "a.test/b.html": "New"})
	if report.Edited.Count != 1 || report.Edited.First[0].Name != name {
		t.Errorf("the report is %+v", report)
	}
}

func TestRecordsWithoutContentStayOnlyIfTheSiteIsDown(t *testing.T) {
	for status, stays := range map[int]bool{503: true, 404: false, 403: false} {
		o := Output{Path: filepath.Join(t.TempDir(), "a.jsonl")}
		run(t, o, garden(10, nil)...)
		p := must(newPipeline(o, &frontier.Memory{}, &stored.Settings{}, textSettings{}, textSettings{}, time.Time{}))
		check(t, p.write(t.Context(), garden(0, answers(status))[0]))
		if loss := finish(t, p, ending{}); (loss != nil) != stays {
			t.Errorf("a %d gives %v", status, loss)
		}
	}
}

func TestPublicPagesDoNotHideThatALoginHasEnded(t *testing.T) {
	everyOutput(t, func(t *testing.T, o Output, _ string) {
		p := begin(t, o, append(garden(3, nil)[1:], bed(0, "Welcome"))...)
		p.layout.crawl.Private = true
		if finish(t, p, ending{}) == nil {
			t.Error("the private pages are not missed")
		}
	})
}

func TestAssetsOutlastARefusal(t *testing.T) {
	night := func(edit func(*crawler.Record)) []crawler.Record {
		records := garden(10, nil)
		for n := range 3 {
			r := reply(fmt.Sprint("/", n, ".png"), "image/png", "\x89PNG")
			edit(&r)
			r.Asset, r.Depth = true, 1
			records = append(records, r)
		}
		return records
	}
	for _, bad := range []func(*crawler.Record){answers(403), answers(404), says("<html>Log in")} {
		for _, o := range []Output{{Path: "a.wacz"}, {Path: "a.warc"}, {Path: "site/", Format: Mirror}} {
			o.Path = t.TempDir() + "/" + o.Path
			run(t, o, night(func(*crawler.Record) {})...)
			before := copyIn(t, o)
			if loss := finish(t, begin(t, o, night(bad)...), ending{}); !maps.Equal(before, copyIn(t, o)) {
				t.Errorf("%s has changed, and the loss is %v", o.Path, loss)
			}
		}
	}
}

func TestAFolderKeepsPagesThatBecomeStubs(t *testing.T) {
	const form = `<p>Who are you?<form><input type=password></form>`
	for _, format := range []*Format{Markdown, Mirror} {
		for stub, paths := range map[string]string{"<p>Error establishing a database connection": "/a /b /c /d", form: "/b"} {
			o := Output{Path: t.TempDir(), Format: format}
			crawl := func(stubs string) map[string]string {
				bot := crawler.Crawler{Delay: -1, Transport: crawlertest.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					text := "<p>" + strings.Repeat("Beans grow well here. ", 30)
					if r.URL.Path != "/" && strings.Contains(stubs, r.URL.Path) {
						text = stub
					}
					fmt.Fprintf(w, "<html><h1>Bed %s</h1>%s<a href=a></a><a href=b></a><a href=c></a><a href=d></a>", r.URL.Path[1:], text)
				}))}
				must(o.Attach(t.Context(), &bot))
				must(bot.Run(t.Context(), "a.test"))
				return filesIn(t, o.Path)
			}
			if before, after := crawl(""), crawl(paths); len(before) != 5 || !maps.Equal(before, after) {
				t.Errorf("%s has %q", format.Name, after)
			}
		}
	}
}

func TestAListThatTheCrawlCannotFillKeepsAnyOlderFile(t *testing.T) {
	for _, name := range []string{"sitemap.xml", "llms.txt"} {
		for url, end := range map[string]ending{"/": {isStored: true, limit: crawler.StoppedByMaxPages}, "/login": {isStored: true}} {
			o := Output{Path: filepath.Join(t.TempDir(), name)}
			if loss := finish(t, begin(t, o, page(url, "")), end); loss == nil || loss.Partial != "" {
				t.Errorf("without an older file, the loss is %v", loss)
			}
			check(t, os.WriteFile(o.Path, []byte("Mine"), 0o600))
			if loss := finish(t, begin(t, o, page(url, "")), end); loss == nil || copyIn(t, o)[""] != "Mine" {
				t.Errorf("the loss is %v, and the file %q", loss, copyIn(t, o))
			}
		}
	}
}

func TestRecordsOutlastATimeLimitOnlyIfMostAreMissing(t *testing.T) {
	for reached, stays := range map[int]bool{3: true, 8: false} {
		o := Output{Path: filepath.Join(t.TempDir(), "a.jsonl")}
		run(t, o, append(garden(10, nil), page("https://b.test/1", "1"), page("https://b.test/2", "2"), page("https://b.test/3", "3"))...)
		p := must(newPipeline(o, &frontier.Memory{}, &stored.Settings{}, textSettings{}, textSettings{}, time.Time{}))
		for _, r := range garden(reached, nil) {
			check(t, p.write(t.Context(), r))
		}
		if loss := finish(t, p, ending{limit: crawler.StoppedByMaxTime}); (loss != nil) != stays {
			t.Errorf("%d pages give %v", reached, loss)
		}
	}
}
