package main

import (
	"fmt"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
)

// listed is how many rules, seeds or hosts a summary names.
const listed = 5

func (s *screen) summary(summary *crawler.Summary, remarks func() []string) {
	switch {
	case s.quiet:
	case s.json:
		s.logger.Info("summary", append(totalsAttributes(summary.Totals), "stopped", summary.Stopped)...)
	default:
		s.totals(summary)
		if remarks != nil {
			for _, sentence := range remarks() {
				s.notice(sentence)
			}
		}
	}
	for _, seed := range summary.Missed[:min(len(summary.Missed), listed)] {
		verb := "led to no page"
		if seed.Outcome == crawler.Blocked {
			verb = "is blocked"
		}
		s.notice(fmt.Sprintf("The seed %s %s: %s.", seed.URL, verb, seed.Reason))
	}
	for _, host := range summary.Parked[:min(len(summary.Parked), listed)] {
		s.notice(fmt.Sprintf("The host %s is parked: %s.", host.Host, host.Why))
	}
	if max(len(summary.Missed), len(summary.Parked)) > listed {
		s.notice("There are more like these: the records name every seed, and \"mannerbot status\" every parked host.")
	}
}

func (s *screen) totals(summary *crawler.Summary) {
	line := fmt.Sprintf("%s in %s: %d fetched, %d redirected, %d blocked, %d skipped, %d failed.", counted(summary.Done(), "URL"),
		time.Since(s.began).Round(100*time.Millisecond), summary.Fetched, summary.Redirects, summary.Blocked, summary.Skipped, summary.Failed)
	switch summary.Stopped {
	case crawler.StoppedByMaxPages, crawler.StoppedByMaxTime:
		line += fmt.Sprintf(" Stopped at --%s.", summary.Stopped)
	}
	if summary.Queued > 0 {
		line += fmt.Sprintf(" %d still queued.", summary.Queued)
	}
	s.notice(line)
	if summary.Rules != nil {
		s.notice("The rules that blocked most:")
	}
	for _, rule := range summary.Rules[:min(len(summary.Rules), listed)] {
		s.notice(fmt.Sprintf("  %5d  %s  (%s/robots.txt, line %d)", rule.URLs, rule.Rule, rule.Origin, rule.Line))
	}
}
