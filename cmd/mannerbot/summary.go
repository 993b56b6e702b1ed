package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// listed is how many rules, seeds or hosts a summary names.
const listed = 5

func (s *screen) summary(summary *crawler.Summary, remarks func() []string) {
	switch left := summary.LeftOut; {
	case s.quiet:
	case s.json:
		s.logger.Info("summary", append(totalsAttributes(summary.Totals), "stopped", summary.Stopped, "withheld", summary.Withheld,
			"out_of_scope", left.OutOfScope, "filtered", left.Filtered, "too_deep", left.TooDeep, "nofollow", left.NoFollow,
			"need_scripts", summary.NeedScripts, "address_waits", summary.AddressWaits, "kept", summary.Kept,
			"refused", summary.Refused, "actions", summary.Actions)...)
	default:
		s.totals(summary)
		s.explain(summary)
		if remarks != nil {
			for _, sentence := range remarks() {
				s.notice(sentence)
			}
		}
	}
	s.losses(summary)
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
	if summary.LoginEnded != nil {
		s.notice("Nothing is lost. Log in again, and run this with the new --cookies or --header. " +
			"If the login is good and those pages are closed to it, add --accept-losses once.")
	}
	if summary.Refused > 0 {
		s.notice(fmt.Sprintf("Closed to this login: %s. The next run tries again.", plain.Counted(summary.Refused, "URL")))
	}
	if max(len(summary.Missed), len(summary.Parked)) > listed {
		s.notice("There are more like these: the records name every seed, and \"mannerbot status\" every parked host.")
	}
}

// losses says what a refresh has not brought up to date.
func (s *screen) losses(summary *crawler.Summary) {
	for _, field := range slices.Sorted(maps.Keys(summary.Untouched)) {
		s.notice(fmt.Sprintf("Left as they were, because %s rules them out: %s.", flagFor(field), plain.Counted(summary.Untouched[field], "stored URL")))
	}
	for _, outage := range summary.Outages[:min(len(summary.Outages), listed)] {
		s.notice(fmt.Sprintf("%s seems to have an outage: %d of its %d good pages are lost, refused, empty or alike. One is %s: %s.",
			outage.Host, outage.Harmed, outage.Pages, outage.URL, outage.Why))
	}
	switch {
	case summary.Outages != nil && s.isAudit:
		// Its findings judge what the site answers now, whatever the state keeps.
	case summary.Outages != nil:
		s.notice("Those pages are kept as they were. If the site is meant to be so, refresh it once with --accept-losses.")
	case summary.Kept > 0 && !s.quiet:
		s.notice(fmt.Sprintf("Kept from an earlier visit, and marked unknown: %s. Each record says why.", plain.Counted(summary.Kept, "URL")))
	}
}

func (s *screen) totals(summary *crawler.Summary) {
	line := fmt.Sprintf("%s in %s: %d fetched, %d redirected, %d blocked, %d skipped, %d failed.", plain.Counted(summary.Done(), "URL"),
		time.Since(s.began).Round(100*time.Millisecond),
		summary.Fetched, summary.Redirects, summary.Blocked, summary.Skipped, summary.Failed)
	switch summary.Stopped {
	case crawler.StoppedByMaxPages, crawler.StoppedByMaxTime:
		line += fmt.Sprintf(" Stopped at --%s.", summary.Stopped)
	}
	if summary.Queued > 0 {
		line += fmt.Sprintf(" %d still queued.", summary.Queued)
	}
	s.notice(line)
	if len(summary.Rules) > 0 {
		s.notice("The rules that blocked most:")
	}
	for _, rule := range summary.Rules[:min(len(summary.Rules), listed)] {
		s.notice(fmt.Sprintf("  %5d  %s  (%s/robots.txt, line %d)", rule.URLs, rule.Rule, rule.Origin, rule.Line))
	}
}

// explain says why a crawl may have found less, or taken longer, than its user expects.
func (s *screen) explain(summary *crawler.Summary) {
	var clauses []string
	left := summary.LeftOut
	for _, cause := range []struct {
		links int
		why   string
	}{
		{left.OutOfScope, "out of scope (--scope)"},
		{left.Filtered, "ruled out by --include or --exclude"},
		{left.TooDeep, "beyond --depth"},
		{left.NoFollow, "marked nofollow"},
	} {
		if cause.links > 0 {
			clauses = append(clauses, plain.Counted(cause.links, "link")+" "+cause.why)
		}
	}
	if clauses != nil {
		s.notice("Not followed: " + strings.Join(clauses, ", ") + ".")
	}
	if summary.Actions > 0 {
		s.notice(fmt.Sprintf("Skipped, so as not to log out, delete or otherwise act in your name: %s. --follow-actions requests them.",
			plain.Counted(summary.Actions, "URL")))
	}
	if summary.NeedScripts > 0 {
		s.notice(fmt.Sprintf("Nearly empty without scripts: %s. --render auto runs them.", plain.Counted(summary.NeedScripts, "page")))
	}
	// A wait now and then costs little.
	if summary.AddressWaits > 0 && summary.AddressWaits*10 >= summary.Done() {
		s.notice(fmt.Sprintf("Hosts waited %s for the pace of their IP address, which --address-delay sets.",
			plain.Counted(summary.AddressWaits, "time")))
	}
}
