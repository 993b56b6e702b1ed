package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A linter holds the lint command's flags.
type linter struct {
	findingFlags
	format string
	fix    bool
	gate   *fetch.Gate
}

func newLintCommand() *cobra.Command {
	var l linter
	cmd := &cobra.Command{
		Use:   "lint FILE|URL",
		Short: "Find the mistakes in a robots.txt",
		Long: `Find the mistakes in a robots.txt, and check the expectations in the config. Give a file, a site, or "-" for standard input.
With --fix, print the mended file instead, and say on standard error what that opens and closes. The file itself is never changed.

Exit status: 0 clean, or mended; 1 a finding reaches --fail-on; 3 the site's robots.txt could not be read.`,
		Example: `  mannerbot lint robots.txt
  mannerbot lint example.com --fix > mended.txt
  mannerbot lint public/robots.txt --config mannerbot.yaml --fail-on error --ignore shadowed-rule
  mannerbot lint public/robots.txt --out lint.sarif`,
		Args: takes(cobra.ExactArgs(1), "one file or site"),
		RunE: l.run,
	}
	l.register(cmd)
	cmd.Flags().BoolVar(&l.fix, "fix", false, "print the file with its plain mistakes mended")
	addFormatWith(cmd, &l.format, "sarif")
	l.gate = addLiveFlags(cmd)
	return cmd
}

func (l *linter) run(cmd *cobra.Command, args []string) error {
	expectations, err := readExpectations(cmd)
	if err != nil {
		return err
	}
	source, err := readRobotsSource(cmd, l.gate, args[0])
	if err != nil {
		return err
	}
	body := source.body
	source.warnIfEmpty(cmd)
	if l.fix {
		if source.reply != nil && len(body) > robots.MaxSize {
			return fmt.Errorf("only the first 500 KiB of %s were read, so the mended file would lack the rest: "+
				"download it and name the file", source.name)
		}
		body = lint.Fix(body)
	}
	unmet, err := lint.Expect(body, expectations)
	if err != nil {
		return err
	}
	var findings []lint.Finding
	if source.reply != nil {
		findings = lint.CheckReply(source.name, source.reply)
	}
	findings = l.keep(slices.Concat(findings, lint.Check(source.name, body), unmet))
	if l.fix {
		if _, err := cmd.OutOrStdout().Write(body); err != nil {
			return err
		}
		explainFix(cmd.ErrOrStderr(), source.body, body)
		if len(findings) > 0 {
			say(cmd.ErrOrStderr(), "Left to mend by hand: %s. Lint the output to see them.", countFindings(findings))
		}
		return nil
	}
	if err := writeFindings(cmd.OutOrStdout(), l.format, source.name, findings); err != nil {
		return err
	}
	if l.format != "jsonl" {
		say(cmd.ErrOrStderr(), "%s: %s.", source.name, countFindings(findings))
	}
	return l.status(findings)
}

func explainFix(w io.Writer, before, after []byte) {
	if bytes.Equal(before, after) {
		say(w, "There is nothing that --fix can mend.")
		return
	}
	diff, err := lint.Diff(before, after)
	switch {
	case err != nil:
		say(w, "Cannot tell what the mended file opens and closes: %v.", err)
	case len(diff.Changes) == 0:
		say(w, "The mended file changes no verdict.")
	default:
		say(w, "The mended file changes these verdicts.")
		_ = writeChanges(w, diff.Changes) // It is a message, like the others.
	}
	mentionOtherChanges(w, diff)
}
