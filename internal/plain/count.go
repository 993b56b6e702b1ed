package plain

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Counted returns "1 page" or "1,200 pages".
func Counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, noun+"s")
}
