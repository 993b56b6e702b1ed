package main

import (
	"slices"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
)

func TestTheSummaryNamesABlockedScript(t *testing.T) {
	var d digest
	d.countRecord(&crawler.Record{Rendered: true})
	d.countRecord(&crawler.Record{Rendered: true, BlockedResources: []string{"https://a.test/app.js"}})
	want := "1 rendered page may not be whole: robots.txt forbids files that scripts need, such as https://a.test/app.js."
	if got := d.remarks(); !slices.Equal(got, []string{want}) {
		t.Errorf("the summary says %q", got)
	}
}
