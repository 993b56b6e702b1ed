package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

type demoStep struct {
	about, command string
	status         exitStatus
}

// demoSteps are commands as a person would type them. SITE is the blog's address, and REPORT a temporary file.
var demoSteps = []demoStep{
	{
		"Crawl it as Googlebot. The archives are closed to search, and /thanks.html says noindex.",
		"crawl SITE --agent Googlebot --sitemaps --delay 50ms --format text", 0,
	},
	{
		"Now as AdSense's crawler. It has a group of its own, so the archives are open and their ads can be matched.",
		"crawl SITE --agent Mediapartners-Google --delay 50ms --format text", 0,
	},
	{
		"Ask why the two differ.",
		"check SITE/2026/11/ --agent Googlebot --agent Mediapartners-Google", exitFindings,
	},
	{
		"The owner meant to close /drafts.html, but wrote the rule without its leading slash.",
		"check SITE/drafts.html --agent Googlebot", 0,
	},
	{
		"An audit finds that and more in one crawl, for every known bot, and writes a report to open in a browser.",
		"audit SITE --agent Googlebot --agent Mediapartners-Google --delay 50ms --out REPORT", exitFindings,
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
		args := strings.Fields(step.command)
		for i := range args {
			args[i] = names.Replace(args[i])
		}
		fmt.Fprintf(out, "\n# %s\n$ mannerbot %s\n", step.about, strings.Join(args, " "))
		if status := exitStatus(run(args, cmd.InOrStdin(), out, out)); status == exitInterrupted {
			return status
		} else if status != step.status {
			return incomplete(fmt.Errorf("that command ended with status %d, not %d", int(status), int(step.status)))
		}
	}
	return nil
}
