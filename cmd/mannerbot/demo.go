package main

import (
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

type demoStep struct {
	about, command string
	status         exitStatus
}

// demoSteps are commands as a person would type them. SITE is the blog's address.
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
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "A small blog is being served at %s. This is its robots.txt:\n\n", site.URL)
	for number, line := range strings.Split(strings.TrimSpace(demosite.Robots(site.URL)), "\n") {
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%4d  %s", number+1, line), " "))
	}
	for _, step := range demoSteps {
		args := strings.Fields(step.command)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "SITE", site.URL)
		}
		fmt.Fprintf(out, "\n# %s\n$ mannerbot %s\n", step.about, strings.Join(args, " "))
		if status := exitStatus(run(args, cmd.InOrStdin(), out, out)); status == exitInterrupted {
			return status
		} else if status != step.status {
			return withStatus(exitIncomplete, fmt.Errorf("that command ended with status %d, not %d", status, step.status))
		}
	}
	return nil
}
