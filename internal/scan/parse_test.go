package scan

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestParseRefusesOnlyAPageThatWouldMultiply(t *testing.T) {
	var unlike, closed, links, cells strings.Builder
	for n := range 400 {
		fmt.Fprintf(&unlike, "<p><FONT size=%d>a<!-- </font> -->", n)
		fmt.Fprintf(&closed, "<p><font size=%d>a</FONT>", n)
		fmt.Fprintf(&links, "<p><a href=%d>a", n)
		fmt.Fprintf(&cells, "<td><font size=%d>a", n)
	}
	for opening, want := range map[string]error{
		unlike.String(): errUnclosed, closed.String(): nil, links.String(): nil, strings.Repeat("<p><font size=2>a", 400): nil,
		"<table>" + cells.String(): nil, "<script>" + unlike.String() + "</script>": nil,
	} {
		if _, err := Parse([]byte(opening + strings.Repeat("<p>a", 4000) + "<b </")); !errors.Is(err, want) {
			t.Errorf("%.40s gave %v, want %v", opening, err, want)
		}
	}
}
