package logs

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// urlBudget is how many bytes the paths that only the logs know may take, and urlCost what one takes besides its text.
const urlBudget, urlCost = 256 << 20, 160

// A URL is a path with its query, and what the logs and a crawl know of it.
type URL struct {
	Path     string
	Requests int
	// Last is the time of the latest request, and Status what it got. They are empty where the logs have none.
	Last   time.Time
	Status string
	// Linked is set if a page of the crawl links to the path, or loads it.
	Linked bool
}

// A URLTable sets the paths that bots requested beside those that a crawl found. The zero value is ready.
type URLTable struct {
	// LeftOut counts the requests for further paths after those that the crawl does not know had filled 256 MiB.
	LeftOut int

	urls    map[string]*URL // by the one form of all their spellings
	bytes   int
	crawled bool
}

// AddCrawl adds the URLs of a stored crawl's site. It must come before the logs.
// It returns a sentence for each reason why a path that is not Linked may have a link after all.
func (t *URLTable) AddCrawl(ctx context.Context, store frontier.Store) (doubts []string, err error) {
	result, err := audit.Run(ctx, store, audit.Options{})
	if err != nil {
		return nil, err
	}
	for _, url := range result.URLs {
		path := withoutOrigin(url.URL)
		loaded := url.Kind == audit.Resource && path != "/robots.txt" && path != stored.AdsPath
		if linked := url.Inlinks != nil || url.Depth > 0 || loaded; linked || !url.Unrequested {
			t.addCrawled(url.URL, linked)
		}
	}
	if result.Queued > 0 {
		doubts = append(doubts, fmt.Sprintf("The crawl has %d URLs still queued, so it does not know every link.", result.Queued))
	}
	return doubts, nil
}

func (t *URLTable) addCrawled(url string, linked bool) {
	row := t.row(withoutOrigin(url), true)
	row.Linked, t.crawled = row.Linked || linked, true
}

func (t *URLTable) row(path string, always bool) *URL {
	key := string(robotstxt.AppendCanonical(nil, path, robotstxt.RFC))
	if row := t.urls[key]; row != nil || !always && t.bytes > urlBudget {
		return row
	}
	if t.urls == nil {
		t.urls = map[string]*URL{}
	}
	row := &URL{Path: key}
	if path != key {
		row.Path = strings.Clone(path)
	}
	if !always {
		t.bytes += urlCost + len(key) + len(path)
	}
	t.urls[key] = row
	return row
}

func (t *URLTable) add(req request) {
	row := t.row(withoutOrigin(req.target), false)
	if row == nil {
		t.LeftOut++
		return
	}
	row.Requests++
	if !req.time.Before(row.Last) {
		row.Last, row.Status = req.time, ""
		if isStatus(req.status) {
			row.Status = strings.Clone(req.status)
		}
	}
}

// URLs returns the rows in the order of their paths.
func (t *URLTable) URLs() []*URL {
	return slices.SortedFunc(maps.Values(t.urls), func(a, b *URL) int { return strings.Compare(a.Path, b.Path) })
}

// WriteCSV writes the rows. Without a crawl, the column "linked" is empty.
func (t *URLTable) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"path", "requests", "last", "status", "linked"}) // Error reports it.
	for _, row := range t.URLs() {
		var last, linked string
		if !row.Last.IsZero() {
			last = row.Last.UTC().Format(time.RFC3339)
		}
		if t.crawled {
			linked = strconv.FormatBool(row.Linked)
		}
		_ = out.Write([]string{plain.Cell(row.Path), strconv.Itoa(row.Requests), last, row.Status, linked})
	}
	out.Flush()
	return out.Error()
}
