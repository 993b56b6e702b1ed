package main

import (
	"io"
	"strings"
	"testing"
)

func TestEveryBadURLIsNamedAtOnce(t *testing.T) {
	list := strings.Repeat("http://\n", explainedLines+3) + "# comment\nftp://a.test/\n"
	var messages strings.Builder
	status := run([]string{"crawl", "mailto:me", "-", "seeds.txt"}, strings.NewReader(list), io.Discard, &messages)
	for _, want := range []string{"mailto:me", "line 1 of", "line 100 of", "101-103, 105", "seeds.txt"} {
		if status != int(exitUsage) || !strings.Contains(messages.String(), want) {
			t.Errorf("status %d, and no %q in:\n%s", status, want, &messages)
		}
	}
}
