package crawler_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// The samples of format 3 are a crawl of a garden with Text, KeepBodies, Inspect, the field "title=title" and this header.
// A refresh found /0 rewritten and the next three beds gone, and was then stopped.
var sampleHeader = http.Header{"Accept-Language": {"en"}}

func TestFormat3(t *testing.T) {
	t.Parallel()
	eachSample(t, "format3", goOnFromFormat3)
}

func goOnFromFormat3(t *testing.T, store frontier.Store) {
	g := newGarden(t)
	g.set(status(404), beds...)
	g.Crawler = crawler.Crawler{Store: store, Refresh: true}
	if _, ok := errors.AsType[*crawler.MissingError](g.crawl(t, g.Crawler).err); !ok {
		t.Error("it goes on without its header")
	}
	g.Header = sampleHeader
	r := g.crawl(t, g.Crawler)
	g.keeps(r, 10, 1)
	if got := r.records["/1"].Fields["title"]; got != "Bed /1" {
		t.Errorf("the field is %v", got)
	}
}
