package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A cause is what is at fault. One cause gives one finding, however many URLs and bots it touches.
type cause struct {
	rule   rule
	at     *node
	detail string
}

// A group is all that one cause touches. Its lists are in order and without repeats once grouping.all has yielded it.
type group struct {
	cause
	targets, sources []id
	botSets          []*botSet
	agents           []string
}

// A grouping sorts a check's hits by their cause.
type grouping struct {
	*auditor
	groups  []*group
	byCause map[cause]*group
}

func (a *auditor) newGrouping() *grouping { return &grouping{auditor: a, byCause: map[cause]*group{}} }

// add notes a URL at fault. Source, which leads to it, and who may be nil.
func (g *grouping) add(c cause, target, source *node, who *botSet) {
	found := g.byCause[c]
	if found == nil {
		found = &group{cause: c}
		g.groups, g.byCause[c] = append(g.groups, found), found
	}
	found.targets, found.sources = appendNode(found.targets, target), appendNode(found.sources, source)
	if who != nil && !slices.Contains(found.botSets, who) {
		found.botSets, found.agents = append(found.botSets, who), append(found.agents, who.names...)
	}
}

func appendNode(ids []id, n *node) []id {
	if n == nil || len(ids) > 0 && ids[len(ids)-1] == n.id {
		return ids
	}
	return append(ids, n.id)
}

func (g *grouping) all() []*group {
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

// report adds a group's finding, and returns it for the caller to complete.
func (a *auditor) report(g *group, name string, level lint.Level, message, fix string) *Finding {
	urls := a.appendURLs(make([]string, 0, len(g.targets)+len(g.sources)), g.targets)
	for _, i := range g.sources {
		if _, listed := slices.BinarySearch(g.targets, i); !listed {
			urls = append(urls, string(a.nodes[i].url))
		}
	}
	f := a.reportAt(g.rule, lint.Finding{ID: name, Level: level, Message: upperFirst(message), Fix: fix, Agents: g.agents, URLs: urls})
	f.Targets, f.Pages = len(g.targets), max(len(g.targets), len(g.sources))
	return f
}

// reportURLs adds a finding that has nothing but its URLs at fault.
func (a *auditor) reportURLs(targets []id, name string, level lint.Level, message, fix string) *Finding {
	return a.report(&group{targets: targets}, name, level, message, fix)
}

// reportAt adds a finding about a line, a whole file or, with a zero rule, neither. The pointer holds until the next finding.
func (a *auditor) reportAt(r rule, f lint.Finding) *Finding {
	index := -1
	if r.file != nil {
		index = r.file.index
	}
	if index >= 0 && f.Line == 0 {
		f.Line, f.Text = r.line, r.text()
	}
	a.result.Findings = append(a.result.Findings, Finding{Finding: f, File: index, Targets: len(f.URLs)})
	return &a.result.Findings[len(a.result.Findings)-1]
}

func (a *auditor) appendURLs(urls []string, ids []id) []string {
	for _, i := range ids {
		urls = append(urls, string(a.nodes[i].url))
	}
	return urls
}

// A reference is a Link whose pages are still ids, in order and without repeats.
type reference struct {
	Link
	pages []id
}

func pagesOf(references []reference) (pages []id) {
	for _, r := range references {
		pages = append(pages, r.pages...)
	}
	return distinct(pages)
}

// reportLinks adds a finding whose URLs are the references with their redirects, and then the pages that hold them.
func (a *auditor) reportLinks(references []reference, name string, level lint.Level, message, fix string) *Finding {
	var targets []string
	listed := map[string]bool{}
	for _, r := range references {
		for _, url := range append([]string{r.URL}, r.Redirects...) {
			if !listed[url] {
				targets, listed[url] = append(targets, url), true
			}
		}
	}
	pages := pagesOf(references)
	others := slices.DeleteFunc(slices.Clone(pages), func(i id) bool { return listed[string(a.nodes[i].url)] })
	urls := a.appendURLs(slices.Grow(targets, len(others)), others)
	f := a.reportAt(rule{}, lint.Finding{ID: name, Level: level, Message: message, Fix: fix, URLs: urls})
	f.Targets, f.Pages = len(targets), len(pages)
	for _, r := range references {
		// A link in a template is on every page, and one list of those is enough.
		r.Pages = urls[len(targets):]
		if !slices.Equal(r.pages, others) {
			r.Pages = a.appendURLs(nil, r.pages)
		}
		f.Links = append(f.Links, r.Link)
	}
	return f
}

// short returns a URL as a message names it: on the home origin, by its path.
func (a *auditor) short(n *node) string { return a.shorten(string(n.url)) }

func (a *auditor) shorten(url string) string {
	if path, ok := strings.CutPrefix(url, a.home.name); ok && strings.HasPrefix(path, "/") {
		return path
	}
	return url
}

// some names URLs inside a sentence: "/a", or "/a and 2 other pages".
func (a *auditor) some(ids []id, noun string) string {
	return firstOf(len(ids), noun, func(i int) string { return a.short(a.nodes[ids[i]]) })
}

func (a *auditor) someLinks(references []reference, noun string) string {
	return firstOf(len(references), noun, func(i int) string { return a.shorten(references[i].URL) })
}

func firstOf(count int, noun string, name func(int) string) string {
	switch count {
	case 1:
		return name(0)
	case 2:
		return name(0) + " and " + name(1)
	}
	return name(0) + " and " + plain.Counted(count-1, "other "+noun)
}

// bots names a group's agents inside a sentence.
func (g *group) bots() string {
	names := slices.Clone(g.agents)
	if i := slices.Index(names, "*"); i >= 0 {
		names[i] = "any bot that the file does not name"
	}
	if len(names) > 3 {
		return names[0] + " and " + plain.Counted(len(names)-1, "other bot")
	}
	return english.WordSeries(names, "and")
}

// agree picks the word that fits a list of URLs.
func agree[T any](list []T, one, several string) string {
	return english.PluralWord(len(list), one, several)
}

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
