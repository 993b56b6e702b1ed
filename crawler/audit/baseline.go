package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A Baseline is the findings of an earlier audit.
type Baseline struct{ findings []Finding }

// ReadBaseline reads findings in JSON Lines, in UTF-8 or as PowerShell saves them. An empty file is a clean audit's.
// A finding that was fixed by then is no part of it.
func ReadBaseline(r io.Reader) (*Baseline, error) {
	var findings []Finding
	lines := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			var f Finding
			if json.Unmarshal(line, &f) != nil || !f.isSound() {
				return nil, fmt.Errorf("line %d is no finding: a baseline is the output of an audit in JSON Lines", number)
			}
			if f.Baseline != Fixed {
				findings = append(findings, f)
			}
		}
		if errors.Is(err, io.EOF) {
			return &Baseline{findings}, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (f *Finding) isSound() bool {
	_, err := lint.ParseLevel(string(f.Level))
	return err == nil && f.ID != "" && f.Targets >= 0 && f.Targets <= len(f.URLs) &&
		every(f.Links, func(link Link) bool { return isAbsolute(link.URL) })
}

func isAbsolute(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	return strings.Contains(rest, "/")
}

// Causes returns what a finding is known by from one run to the next: its Cause, or the words of its line of robots.txt,
// or else each URL at fault. Neither a line's number nor the pages that lead to a fault are a part of it.
func (f *Finding) Causes() (causes []string) {
	targets := f.targets()
	switch {
	case f.Cause != "":
		return []string{f.Cause}
	case f.ID == "expectation-failed" || f.ID == "blocks-everything":
		// These are of one line for any number of bots and paths.
		for _, agent := range f.Agents {
			for _, url := range targets {
				causes = append(causes, agent+" "+url)
			}
		}
	case f.Text != "":
		line, _, _ := strings.Cut(f.Text, "#")
		key, value, _ := strings.Cut(line, ":")
		return []string{strings.ToLower(strings.TrimSpace(key)) + ":" + strings.TrimSpace(value)}
	case f.Links != nil:
		for _, link := range f.Links {
			causes = append(causes, link.URL)
		}
	default:
		causes = targets
	}
	if len(causes) == 0 {
		return []string{""}
	}
	return causes
}

// targets returns the URLs at fault. An earlier release did not write which those are.
func (f *Finding) targets() []string {
	if f.Targets == 0 {
		return f.URLs
	}
	return f.URLs[:f.Targets]
}

// causeLevels holds the heaviest level of each id and cause.
type causeLevels map[[2]string]lint.Level

func (c causeLevels) add(f *Finding, causes []string) {
	for _, cause := range causes {
		if key := [2]string{f.ID, cause}; c[key] == "" || f.Level.Compare(c[key]) > 0 {
			c[key] = f.Level
		}
	}
}

// lacking returns the causes that are not known at the finding's level.
func (c causeLevels) lacking(f *Finding, causes []string) []string {
	return slices.DeleteFunc(slices.Clone(causes), func(cause string) bool {
		level := c[[2]string{f.ID, cause}]
		return level != "" && level.Compare(f.Level) >= 0
	})
}

// compareWith gives each finding its standing, and adds the baseline's that are gone.
func (a *auditor) compareWith(baseline *Baseline) {
	// A finding with no count of targets is an earlier release's, and has no Cause either. Its URLs stand in.
	before, beforeByURL, now := causeLevels{}, causeLevels{}, causeLevels{}
	for _, f := range baseline.findings {
		before.add(&f, f.Causes())
		if f.Targets == 0 && f.Text == "" {
			beforeByURL.add(&f, f.URLs)
		}
	}
	findings := a.result.Findings
	for i := range findings {
		f := &findings[i]
		causes := f.Causes()
		now.add(f, causes)
		now.add(f, f.targets())
		switch added := before.lacking(f, causes); {
		case len(added) == 0 || f.Targets > 0 && len(beforeByURL.lacking(f, f.targets())) == 0:
			f.Baseline = Known
		case len(added) < len(causes) && isAbsolute(added[0]) && !strings.Contains(added[0], " "):
			f.Baseline, f.NewURLs = New, added
		default:
			f.Baseline = New
		}
	}
	order := []Standing{New, Known}
	slices.SortStableFunc(findings, func(f, g Finding) int { return slices.Index(order, f.Baseline) - slices.Index(order, g.Baseline) })
	undecided := 0
	for _, f := range baseline.findings {
		switch {
		case slices.ContainsFunc(f.Causes(), func(cause string) bool { return now[[2]string{f.ID, cause}] != "" }):
		case !a.wouldFind(&f):
			undecided++
		default:
			f.Baseline, f.NewURLs, f.File = Fixed, nil, -1
			findings = append(findings, f)
		}
	}
	a.result.Findings = findings
	if undecided > 0 {
		a.leaveOut("The audit cannot tell whether %s of the baseline %s fixed: it did not make the same checks of the same pages.",
			plain.Counted(undecided, "finding"), english.PluralWord(undecided, "is", "are"))
	}
}

// wouldFind reports whether this audit has looked where an earlier finding was. Only then is its absence a fix.
func (a *auditor) wouldFind(f *Finding) bool {
	switch {
	case a.sawNothing,
		f.ID == "broken-external-link" && !a.settings.CheckExternal,
		f.ID == "broken-resource" && !a.settings.Assets,
		(f.ID == "orphan-page" || f.ID == "allowed-but-unreachable") && (!a.isWhole() || a.shortfall() != ""):
		return false
	case f.Source != "":
		return true
	}
	homes := a.homePages()
	isCovered := func(n *node) bool { return n.end().isCovered() || n.redirectsToHome(homes) }
	for i, url := range f.URLs {
		if !isAbsolute(url) {
			continue
		}
		// What refers to the fault must have been read again. Without any such page, the URL at fault must.
		mustRead := i >= f.Targets || f.Targets == len(f.URLs)
		switch n := a.find(url); {
		case f.ID == "page-lost":
			// A page is lost in one run only, and fixed only once it is back.
			if n == nil || isCovered(n) {
				return false
			}
			if indexing, _ := a.indexing(n.end()); indexing != Indexable {
				return false
			}
		case n == nil && !mustRead:
		case n != nil && (mustRead || f.Links != nil && !n.stale) && isCovered(n):
			return false
		case n == nil || n.outcome == "":
			if a.shortfall() != "" || f.ID == "broken-seed" {
				return false
			}
		case mustRead && (n.failing() || n.outcome == crawler.Skipped || n.outcome == crawler.Blocked && f.ID != "not-inspected"):
			return false
		}
	}
	return true
}

// isCovered reports whether a refusal, a login or a notice hides what the URL holds.
func (n *node) isCovered() bool {
	return httpstatus.IsRefusal(n.status) || n.isLogin() || n.isHolding() || n.change == crawler.Unknown && n.reason != ""
}
