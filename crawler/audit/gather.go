package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/robots/lint"
)

// The most URLs that a finding lists.
const (
	maxTargets = 1000
	maxSources = 100
)

// A cause is what is at fault. One cause gives one finding, however many URLs and bots it touches.
type cause struct {
	rule   rule
	at     *node
	detail string
}

// A group is all that one cause touches. Its lists are in order and without repeats once gathering.all has yielded it.
type group struct {
	cause
	targets, sources []id
	audiences        []*audience
	agents           []string
}

// A gathering sorts a check's hits by their cause.
type gathering struct {
	*auditor
	groups  []*group
	byCause map[cause]*group
}

func (a *auditor) gather() *gathering { return &gathering{auditor: a, byCause: map[cause]*group{}} }

// add notes a URL at fault. Source, which leads to it, and who may be nil.
func (g *gathering) add(c cause, target, source *node, who *audience) {
	found := g.byCause[c]
	if found == nil {
		found = &group{cause: c}
		g.groups, g.byCause[c] = append(g.groups, found), found
	}
	found.targets, found.sources = appendNode(found.targets, target), appendNode(found.sources, source)
	if who != nil && !slices.Contains(found.audiences, who) {
		found.audiences, found.agents = append(found.audiences, who), append(found.agents, who.names...)
	}
}

func appendNode(ids []id, n *node) []id {
	if n == nil || len(ids) > 0 && ids[len(ids)-1] == n.id {
		return ids
	}
	return append(ids, n.id)
}

func (g *gathering) all() []*group {
	for _, found := range g.groups {
		found.targets, found.sources = distinct(found.targets), distinct(found.sources)
		slices.SortFunc(found.agents, func(x, y string) int { return cmp.Compare(g.rank(x), g.rank(y)) })
		found.agents = slices.Compact(found.agents)
	}
	return g.groups
}

func distinct(ids []id) []id {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// report adds a group's finding.
func (a *auditor) report(g *group, name string, level lint.Level, message, fix string) {
	f := lint.Finding{ID: name, Level: level, Message: upperFirst(message), Fix: fix, Agents: g.agents}
	targets := g.targets[:min(len(g.targets), maxTargets)]
	for _, i := range targets {
		f.URLs = append(f.URLs, string(a.nodes[i].url))
	}
	for _, i := range g.sources[:min(len(g.sources), maxSources)] {
		if _, listed := slices.BinarySearch(targets, i); !listed {
			f.URLs = append(f.URLs, string(a.nodes[i].url))
		}
	}
	a.reportAt(g.rule, f)
}

// reportAt adds a finding about a line, a whole file or, with a zero rule, neither.
func (a *auditor) reportAt(r rule, f lint.Finding) {
	index := -1
	if r.file != nil {
		index = r.file.index
	}
	if index >= 0 && f.Line == 0 {
		f.Line, f.Text = r.line, r.text()
	}
	a.result.Findings = append(a.result.Findings, Finding{Finding: f, File: index})
}

// short returns a URL as a message names it: on the home origin, by its path.
func (a *auditor) short(n *node) string {
	if n.origin == a.home {
		return n.url.Path()
	}
	return string(n.url)
}

// some names URLs inside a sentence: "/a", or "/a and 2 other pages".
func (a *auditor) some(ids []id, noun string) string {
	first := a.short(a.nodes[ids[0]])
	switch len(ids) {
	case 1:
		return first
	case 2:
		return first + " and " + a.short(a.nodes[ids[1]])
	}
	return first + " and " + counted(len(ids)-1, "other "+noun)
}

// bots names a group's agents inside a sentence.
func (g *group) bots() string {
	names := slices.Clone(g.agents)
	if i := slices.Index(names, "*"); i >= 0 {
		names[i] = "any bot that the file does not name"
	}
	if len(names) > 3 {
		return names[0] + " and " + counted(len(names)-1, "other bot")
	}
	return english.WordSeries(names, "and")
}

func counted(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, noun+"s")
}

// agree picks the word that fits a list of URLs.
func agree(ids []id, one, several string) string { return english.PluralWord(len(ids), one, several) }

// upperFirst leaves alone a sentence that starts with a URL or a name.
func upperFirst(sentence string) string {
	if rest, ok := strings.CutPrefix(sentence, "line "); ok {
		return "Line " + rest
	}
	return sentence
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
