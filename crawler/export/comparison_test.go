package export

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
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
	for name, night := range map[string]struct {
		records []crawler.Record
		end     ending
	}{
		"the seed is gone":         {records: garden(0, answers(404))[:1]},
		"the pages are gone":       {records: garden(3, answers(404))},
		"a firewall":               {records: garden(1, answers(403))},
		"the pages are empty":      {records: garden(1, says(""))},
		"the pages are alike":      {records: garden(0, says("Back soon"))},
		"a page without links":     {records: garden(0, says("Back soon"))[:1]},
		"all leads to a login":     {records: []crawler.Record{moved, withText("/enter", "", withheld)}},
		"all says noindex":         {records: garden(0, func(r *crawler.Record) { r.NoIndex = true })},
		"the host is parked":       {end: ending{parked: []string{"a.test"}}},
		"it is down until the end": {records: garden(0, answers(503))[:1], end: ending{limit: crawler.StoppedByMaxTime}},
	} {
		t.Run(name, func(t *testing.T) {
			everyOutput(t, func(t *testing.T, o Output, _ string) {
				before := copyIn(t, o)
				for range 2 {
					loss := finish(t, begin(t, o, night.records...), night.end)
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
		accept  bool
		// kept is how many of the old files a folder still has.
		kept int
	}{
		"a few are gone":         {records: garden(6, answers(404)), kept: 6},
		"all have a new price":   {records: garden(0, says("Price at URL"))},
		"listings have expired":  {records: append(garden(2, nil)[1:], bed(0, "Today")), kept: 9},
		"all refuse the purpose": {records: garden(0, refuses)},
		"the state has judged":   {records: garden(2, settled), kept: 2},
		"the user accepts it":    {records: garden(1, answers(403)), accept: true, kept: 1},
		"the seed alone":         {records: []crawler.Record{bed(0, "Today")}, end: ending{narrowed: true}, kept: 9},
		"another site":           {records: []crawler.Record{withText("https://b.test/", "Other")}, kept: 10},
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
				if maps.Equal(before, after) || len(must(os.ReadDir(dir))) != 1 {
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
		if (loss != nil) != (!o.format().outcomes && !o.isFolder()) {
			t.Errorf("got %v", loss)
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
	expect(t, files, map[string]string{"a.test/index.html": string(edited), "a.test/b.html": "New"})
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
