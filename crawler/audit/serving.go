package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// checkServing judges how each origin answered the requests for robots.txt.
func (a *auditor) checkServing() {
	for _, o := range a.origins {
		if !o.audited {
			continue
		}
		var findings []lint.Finding
		for i, note := range o.notes {
			for _, f := range a.servingFaults(o, note) {
				known := slices.IndexFunc(findings, func(g lint.Finding) bool { return g.Message == f.Message })
				if known < 0 {
					known, findings = len(findings), append(findings, f)
				}
				findings[known].Agents = append(findings[known].Agents, a.settings.Agents[i])
			}
		}
		for _, f := range findings {
			a.reportAt(rule{}, f).Pages = a.countPages(o)
		}
		a.checkVariants(o)
	}
}

func (a *auditor) servingFaults(o *origin, note *stored.Robots) []lint.Finding {
	url, got := o.name+"/robots.txt", note.Copy
	failure := func(level lint.Level) []lint.Finding {
		return []lint.Finding{{
			ID: "robots-server-error", Level: level, URLs: []string{url}, Message: accountOfFailure(url, note),
			Fix: "Answer 200 with the rules, or 404 if there are none.",
		}}
	}
	switch {
	// Away from home, a host that does not exist is a broken link.
	case got == nil && (note.GaveUp() || note.Lasting && o == a.home):
		return failure(lint.Error)
	case got == nil:
		return nil
	case note.Failures > 0:
		// With an earlier copy at hand the crawl tries only once, so the fault may be brief.
		return failure(lint.Warning)
	}
	findings := lint.CheckReply(url, got)
	if findings != nil || got.Redirects == nil || !robotstxt.IsHTML(got.Body) {
		return findings
	}
	return []lint.Finding{{
		ID: "robots-bad-redirect", Level: lint.Warning, URLs: append([]string{url}, got.Redirects...),
		Message: fmt.Sprintf("%s redirects to a web page, %s, so crawlers may find no rules.", url, got.Redirects[len(got.Redirects)-1]),
		Fix:     "Serve the file at /robots.txt itself, or answer 404 there if there is nothing to block.",
	}}
}

func isHTMLFinding(f lint.Finding) bool { return f.ID == "html-not-robots" }

// checkVariants compares the files that the agents were served with the first of them.
func (a *auditor) checkVariants(o *origin) {
	first := -1
	for i, f := range o.served {
		switch {
		case f == nil || httpstatus.IsRefusal(f.Status) || f.Status/100 == 3 || slices.Index(o.served, f) < i:
			continue
		case first < 0:
			first = i
			continue
		}
		one, other := a.settings.Agents[first], a.settings.Agents[i]
		difference, err := lint.Diff(o.served[first].Body, f.Body)
		if err != nil {
			a.leaveOut("robots-varies-by-agent was left out for %s and %s: %s.", one, other, err)
		} else if len(difference.Changes) > 0 {
			change := difference.Changes[0]
			a.reportAt(rule{}, lint.Finding{
				ID: "robots-varies-by-agent", Level: lint.Warning, Agents: []string{one, other},
				URLs: []string{o.name + "/robots.txt", o.name + change.Path},
				Message: fmt.Sprintf("%s and %s are served different files as %s/robots.txt: "+
					"for %s, %s is %s in the first and %s in the second.",
					one, other, o.name, change.Agent, change.Path, change.Old, change.New),
				Fix: "Serve one file with a group for each bot, and check that no CDN rewrites it.",
			})
		}
	}
}

// checkFiles lints the files in force.
func (a *auditor) checkFiles() {
	for _, f := range a.files {
		findings := lint.Check("", f.Body)
		if f.redirected {
			findings = slices.DeleteFunc(findings, isHTMLFinding) // The redirect is the cause.
		}
		a.reportLint(f, findings)
	}
}

func (a *auditor) checkExpectations(expectations []lint.Expectation) error {
	if _, err := lint.Expect(nil, expectations); err != nil {
		return err
	}
	for _, e := range expectations {
		f := a.inForce(a.home, e.Agent)
		if f == nil {
			a.leaveOut("What is expected of %s was not checked, as robots.txt could not be read.", e.Agent)
			continue
		}
		findings, err := lint.Expect(f.Body, []lint.Expectation{e})
		if err != nil {
			return err
		}
		a.reportLint(f, findings)
	}
	return nil
}

func (a *auditor) reportLint(f *file, findings []lint.Finding) {
	for _, finding := range findings {
		for i, url := range finding.URLs {
			if strings.HasPrefix(url, "/") {
				finding.URLs[i] = f.origin.name + url
			}
		}
		a.reportAt(rule{file: f}, finding)
	}
}
