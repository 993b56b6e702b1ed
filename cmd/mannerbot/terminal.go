package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/term"

	"github.com/mannerbot/mannerbot/internal/plain"
)

// terminalWidth returns the number of columns, or 0 if w is no terminal that takes control codes.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" || !takesControlCodes(file) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// A colour is a terminal's code for one. It never carries a meaning that the words do not.
type colour string

const (
	red   colour = "31"
	green colour = "32"
)

// A painter colours text, if it is true.
type painter bool

func newPainter(w io.Writer) painter { return terminalWidth(w) > 0 && os.Getenv("NO_COLOR") == "" }

func (p painter) paint(c colour, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// say writes one line, in which nothing that came from a site or a file can act on the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Text(fmt.Sprintf(format, args...)))
}

func newJSONL(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// counted returns "1 page" or "1,200 pages".
func counted(n int, noun string) string {
	if n != 1 && noun == "URL" {
		return humanize.Comma(int64(n)) + " URLs"
	}
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
