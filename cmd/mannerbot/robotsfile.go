package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots/lint"
	"github.com/mannerbot/mannerbot/robots/source"
)

// loadRobots reads the robots.txt that an argument names: a file, a site, or "-" for standard input.
func loadRobots(cmd *cobra.Command, gate *fetch.Gate, arg string) (file source.File, err error) {
	if arg == "-" {
		file, err = source.Read("standard input", cmd.InOrStdin())
	} else {
		defer gate.CloseIdleConnections()
		file, err = source.Load(cmd.Context(), gate, arg)
	}
	if errors.Is(err, fetch.ErrNoRules) {
		return file, incomplete(err)
	}
	if remark := file.Remark(); err == nil && remark != "" {
		say(cmd.ErrOrStderr(), "%s", remark)
	}
	return file, err
}

// readRobotsFile reads the value of a --robots that stands in for the live file.
func readRobotsFile(name string) ([]byte, error) {
	if strings.Contains(name, "://") {
		return nil, errors.New("--robots takes a file here, not a URL: save that robots.txt, and name the file")
	}
	file, err := source.ReadFile(name)
	return file.Body, err
}

// sayDifference tells on standard error what a file that a command has written changes.
func sayDifference(cmd *cobra.Command, subject string, diff lint.Difference) {
	w := cmd.ErrOrStderr()
	if len(diff.Changes) == 0 {
		say(w, "%s changes no verdict.", subject)
	} else {
		say(w, "%s changes these verdicts.", subject)
		_ = newPrinter(w).Changes(w, diff.Changes) // It is a message, like the others.
	}
	sayAll(cmd, diff.Others())
}
