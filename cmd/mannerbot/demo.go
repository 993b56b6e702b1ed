package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

// A demoStep is a command as a person would type it. SITE is the blog's address, and REPORT a temporary file.
type demoStep struct {
	about, command string
	status         exitStatus
	needsBrowser   bool
	// gist, if set, picks the lines to show of a long output.
	gist *regexp.Regexp
}

var demoSteps = []demoStep{
	{
		about:   "Crawl it as Googlebot. The archive is closed to search, and /thanks.html says noindex.",
		command: "crawl SITE --agent Googlebot --sitemaps --delay 50ms --format text --quiet",
	},
	{
		about:   "Ask why. AdSense's crawler has a group of its own, so it may read the archive.",
		command: "check SITE/2026/11/ --agent Googlebot --agent Mediapartners-Google", status: exitFindings,
	},
	{
		about:   "Read a page as a document: its own text, without the menu and the footer.",
		command: "crawl SITE/posts/garlic --depth 0 --delay 50ms --text markdown --format jsonl --quiet",
	},
	{
		about:   "This page is empty until its script runs, so a browser reads it.",
		command: "crawl SITE/planner --depth 0 --delay 50ms --render auto --format markdown --quiet", needsBrowser: true,
	},
	{
		about:   "Audit the site for every known bot, and write a report to open in a browser.",
		command: "audit SITE --agent Googlebot --agent Mediapartners-Google --delay 50ms --out REPORT", status: exitFindings,
		gist: regexp.MustCompile(`^(Can AdSense|Line \d|To find out|\S+: (error|warning): |The audit has|The report is)`),
	},
}

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Show the commands at work on a built-in blog",
		Long:    "Serve a small blog on this machine, run the real commands on it, and print each one. It needs no network.",
		Example: "  mannerbot demo",
		Args:    cobra.NoArgs,
		RunE:    runDemo,
	}
}

func runDemo(cmd *cobra.Command, _ []string) error {
	// The folder outlives the demo, so that the report can be opened.
	folder, err := os.MkdirTemp("", "mannerbot-demo-")
	if err != nil {
		return fmt.Errorf("cannot make a folder for the report: %w", err)
	}
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	names := strings.NewReplacer("SITE", site.URL, "REPORT", filepath.Join(folder, "report.html"))
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "A small blog is being served at %s. This is its robots.txt:\n\n", site.URL)
	for number, line := range strings.Split(strings.TrimSpace(demosite.Robots(site.URL)), "\n") {
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%4d  %s", number+1, line), " "))
	}
	for _, step := range demoSteps {
		if err := step.show(cmd, names); err != nil {
			return err
		}
	}
	return nil
}

func (step demoStep) show(cmd *cobra.Command, names *strings.Replacer) error {
	out := cmd.OutOrStdout()
	args := strings.Fields(step.command)
	if step.needsBrowser {
		flags, err := tryBrowser(cmd.Context())
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			fmt.Fprintln(out)
			say(out, "# The step with --render is left out: %s", cause)
			return nil
		}
		args = append(args, flags...)
	}
	for i := range args {
		args[i] = names.Replace(args[i])
	}
	fmt.Fprintf(out, "\n# %s\n$ mannerbot %s\n", step.about, strings.Join(args, " "))
	var output bytes.Buffer
	status := exitStatus(run(args, cmd.InOrStdin(), &output, &output))
	if status == step.status && step.gist != nil {
		writeGist(out, output.String(), step.gist)
	} else {
		fmt.Fprint(out, &output)
	}
	switch status {
	case step.status:
		return nil
	case exitInterrupted:
		return status
	}
	return incomplete(fmt.Errorf("that command ended with status %d, not %d", int(status), int(step.status)))
}

func writeGist(w io.Writer, output string, gist *regexp.Regexp) {
	var shown []string
	for line := range strings.Lines(output) {
		if gist.MatchString(line) {
			shown = append(shown, line)
		}
	}
	fmt.Fprintf(w, "(%d of its %d lines)\n%s", len(shown), strings.Count(output, "\n"), strings.Join(shown, ""))
}
