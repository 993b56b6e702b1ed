package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// maxRobotsHops is how many redirects of robots.txt the standard asks crawlers to follow.
const maxRobotsHops = 5

// checkServing judges how each origin answered the requests for robots.txt.
func (a *auditor) checkServing() {
	for _, o := range a.origins {
		if !o.audited {
			continue
		}
		var findings []lint.Finding
		for i, note := range o.notes {
			f := a.servingFault(o, note)
			if f.ID == "" {
				continue
			}
			known := slices.IndexFunc(findings, func(g lint.Finding) bool { return g.Message == f.Message })
			if known < 0 {
				known, findings = len(findings), append(findings, f)
			}
			findings[known].Agents = append(findings[known].Agents, a.settings.Agents[i])
		}
		for _, f := range findings {
			f.URLs = append([]string{o.name + "/robots.txt"}, f.URLs...)
			a.reportAt(rule{}, f).Pages = a.countPages(o)
		}
		a.checkVariants(o)
	}
}

func (a *auditor) servingFault(o *origin, note *stored.Robots) lint.Finding {
	url, got := o.name+"/robots.txt", note.Copy
	badRedirect := func(what string) lint.Finding {
		return lint.Finding{
			ID: "robots-bad-redirect", Level: lint.Warning, URLs: got.Redirects, Message: url + " " + what + ", so crawlers may find no rules.",
			Fix: "Serve the file at /robots.txt itself, or answer 404 there if there is nothing to block.",
		}
	}
	switch {
	case got == nil:
		// Away from home, a host that does not exist is a broken link.
		if note.GaveUp() || note.Lasting && o == a.home {
			return lint.Finding{
				ID: "robots-server-error", Level: lint.Error,
				Message: fmt.Sprintf("%s cannot be read: %s. Until it can, crawlers stay off the whole host.", url, note.Fault),
				Fix:     "Answer 200 with the rules, or 404 if there are none.",
			}
		}
	case isRefusal(got.Status):
		return lint.Finding{
			ID: "robots-refused", Level: lint.Warning,
			Message: fmt.Sprintf("%s answers %s. The standard reads that as no rules, but some crawlers read it as keep out.", url, statusText(got.Status)),
			Fix:     "Exempt /robots.txt from login and firewall rules.",
		}
	case got.Status/100 == 3:
		return badRedirect("redirects in a loop, without end or to nowhere")
	case len(got.Redirects) > maxRobotsHops:
		return badRedirect(fmt.Sprintf("takes %d redirects, and the standard asks crawlers to follow only %d", len(got.Redirects), maxRobotsHops))
	case got.Redirects != nil && slices.ContainsFunc(lint.Check("", got.Body), isHTMLFinding):
		return badRedirect("redirects to a web page, " + got.Redirects[len(got.Redirects)-1])
	}
	return lint.Finding{}
}

func isHTMLFinding(f lint.Finding) bool { return f.ID == "html-not-robots" }

// checkVariants compares the files that the agents were served with the first of them.
func (a *auditor) checkVariants(o *origin) {
	first := -1
	for i, f := range o.served {
		switch {
		case f == nil || isRefusal(f.Status) || f.Status/100 == 3 || slices.Index(o.served, f) < i:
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
				ID: "robots-varies-by-agent", Level: lint.Warning, Agents: []string{one, other}, URLs: []string{o.name + "/robots.txt", o.name + change.Path},
				Message: fmt.Sprintf("%s and %s are served different files as %s/robots.txt: for %s, %s is %s in the first and %s in the second.",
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
