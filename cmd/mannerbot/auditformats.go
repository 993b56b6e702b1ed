package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/report"
)

func auditFormatNames() (names []string) {
	for _, format := range report.Formats() {
		names = append(names, format.Name)
	}
	return names
}

// chooseFormat goes by --format, or else by the name of --out. It says so if that name implies none.
func (c *auditCommand) chooseFormat(cmd *cobra.Command, screen *screen) report.Format {
	formats := report.Formats()
	if isStdout(c.out) {
		formats[0].Write = func(w io.Writer, result *audit.Result) error {
			return report.TextWith(w, result, newPrinter(cmd.OutOrStdout()))
		}
	}
	for _, format := range formats {
		if c.format == format.Name || c.format == "" && hasExtension(c.out, format.Extensions...) {
			return format
		}
	}
	if !isStdout(c.out) && !screen.quiet {
		screen.notice(defaultFormatNotice(c.out, formats[0].Name))
	}
	return formats[0]
}

// tell gives the person who waits whatever the output keeps from the screen. Start is when the command began.
func (c *auditCommand) tell(cmd *cobra.Command, screen *screen, format report.Format, result *audit.Result, start time.Time) {
	stderr := cmd.ErrOrStderr()
	if !result.Began.IsZero() && result.Began.Before(start.Truncate(time.Millisecond)) {
		screen.notice("These findings rest on pages that were stored on " + report.Age(result) + ". --refresh reads the site again.")
	}
	switch {
	case isStdout(c.out) && format.Name == "text":
	case !isStdout(c.out) && !screen.quiet && !screen.json:
		say(stderr, "")
		_ = report.TextWith(stderr, result, newPrinter(stderr)) // It is a message, like the others.
		say(stderr, "The report is in %s", c.out)
	default:
		sentences := result.LeftOut
		if !screen.quiet && !screen.json {
			sentences = append(report.InShort(result), sentences...)
		}
		for _, sentence := range sentences {
			screen.notice(sentence)
		}
	}
}
