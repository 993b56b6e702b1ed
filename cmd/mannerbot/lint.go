package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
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
	addFormat(cmd, &l.format, "sarif")
	l.gate = addLiveFlags(cmd)
	return cmd
}

func (l *linter) run(cmd *cobra.Command, args []string) error {
	expectations, err := readExpectations(cmd)
	if err != nil {
		return err
	}
	file, err := loadRobots(cmd, l.gate, args[0])
	if err != nil {
		return err
	}
	before := file.Body
	if l.fix {
		if file, err = file.Fixed(); err != nil {
			return err
		}
	}
	findings, err := file.Lint(expectations)
	if err != nil {
		return err
	}
	findings = l.keep(findings)
	if l.fix {
		return writeFixed(cmd, before, file.Body, findings)
	}
	if err := writeFindings(cmd.OutOrStdout(), l.format, file.Name, findings); err != nil {
		return err
	}
	if l.format != "jsonl" {
		say(cmd.ErrOrStderr(), "%s: %s.", file.Name, lint.Count(findings))
	}
	return l.status(findings)
}

func writeFixed(cmd *cobra.Command, before, after []byte, left []lint.Finding) error {
	if _, err := cmd.OutOrStdout().Write(after); err != nil {
		return err
	}
	if bytes.Equal(before, after) {
		say(cmd.ErrOrStderr(), "There is nothing that --fix can mend.")
	} else if diff, err := lint.Diff(before, after); err != nil {
		say(cmd.ErrOrStderr(), "Cannot tell what the mended file opens and closes: %v.", err)
	} else {
		sayDifference(cmd, "The mended file", diff)
	}
	if len(left) > 0 {
		say(cmd.ErrOrStderr(), "Left to mend by hand: %s. Lint the output to see them.", lint.Count(left))
	}
	return nil
}
