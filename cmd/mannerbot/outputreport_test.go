package main

import (
	"slices"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/export"
)

func TestTheSummaryNamesABlockedScript(t *testing.T) {
	want := "1 rendered page may not be whole: robots.txt forbids files that scripts need, such as https://a.test/app.js."
	if got := outputRemarks(&export.Report{Hindered: 1, BlockedResource: "https://a.test/app.js"}); !slices.Equal(got, sentences{want}) {
		t.Errorf("the summary says %q", got)
	}
}
