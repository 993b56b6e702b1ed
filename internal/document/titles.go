package document

import (
	"iter"
	"regexp"
	"strings"
)

var fence = regexp.MustCompile("^ {0,3}(```+|~~~+)")

// Titles yields where each heading of the first level starts and ends in Markdown. A comment in a block of code is none.
func Titles(markdown string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, open := 0, ""
		for line := range strings.Lines(markdown) {
			switch mark := strings.TrimSpace(fence.FindString(line)); {
			case open != "":
				if strings.HasPrefix(mark, open) && mark == strings.TrimSpace(line) {
					open = ""
				}
			case mark != "":
				open = mark
			case strings.HasPrefix(line, "# ") && !yield(start, start+len(strings.TrimSuffix(line, "\n"))):
				return
			}
			start += len(line)
		}
	}
}
