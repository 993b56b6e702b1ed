package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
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

func takesColour(w io.Writer) bool { return terminalWidth(w) > 0 && os.Getenv("NO_COLOR") == "" }

func newPrinter(w io.Writer) lint.Printer { return lint.Printer{Colour: takesColour(w)} }

// say writes one line, in which nothing that came from a site or a file can act on the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Text(fmt.Sprintf(format, args...)))
}

func sayAll(cmd *cobra.Command, sentences []string) {
	for _, sentence := range sentences {
		say(cmd.ErrOrStderr(), "%s", sentence)
	}
}
