package report

import (
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// firstSteps is how many things to do the report leads with.
const firstSteps = 3

// An overview sums up the findings.
type overview struct {
	// Levels leave out what is fixed. Baselines is nil if the audit had none.
	Levels, Baselines []namedCount
	// Kinds are in order of weight, and First are those to start with.
	Kinds, First []findingKind
	AnyLinks     bool
}

type namedCount struct {
	Name  string
	Count int
}

func countsOf[T ~string](counts map[T]int, names ...T) (all []namedCount) {
	for _, name := range names {
		all = append(all, namedCount{string(name), counts[name]})
	}
	return all
}

// A findingKind is all the findings of one id, for which the heaviest stands.
type findingKind struct {
	audit.Finding
	// Number is the heaviest one's place among all findings, from 1.
	Number, Count int
	Advice, Paste string
}

func overviewOf(findings []audit.Finding) overview {
	var o overview
	levels, baselines := map[lint.Level]int{}, map[audit.Standing]int{}
	for i, f := range findings {
		baselines[f.Baseline]++
		if f.Baseline != audit.Fixed {
			levels[f.Level]++
		}
		o.AnyLinks = o.AnyLinks || len(f.Links) > 0
		kind := slices.IndexFunc(o.Kinds, func(k findingKind) bool { return k.ID == f.ID })
		if kind < 0 {
			advice, paste := splitFix(f.Fix)
			kind = len(o.Kinds)
			o.Kinds = append(o.Kinds, findingKind{Finding: f, Number: i + 1, Advice: advice, Paste: paste})
		}
		o.Kinds[kind].Count++
	}
	o.Levels = countsOf(levels, lint.Error, lint.Warning, lint.Note)
	if baselines[""] < len(findings) {
		o.Baselines = countsOf(baselines, audit.New, audit.Known, audit.Fixed)
	}
	for _, kind := range o.Kinds {
		if kind.Level != lint.Note && kind.Baseline != audit.Fixed && len(o.First) < firstSteps {
			o.First = append(o.First, kind)
		}
	}
	return o
}

// A draftChange is some pages that a draft closes or opens, and all the bots for which just those change.
type draftChange struct {
	Closes bool
	Pages  int
	Bots   []bot
}

// draftChanges returns what is closed before what is opened, each in the order of the bots, which begins with Googlebot.
func draftChanges(result *audit.Result, bots []bot) (changes []draftChange) {
	for _, closes := range []bool{true, false} {
		pagesOf := make([][]int, len(result.Views))
		for v, view := range result.Views {
			for i, access := range view.Access {
				if access.Changed && access.Allowed != closes && result.URLs[i].Kind == audit.Page {
					pagesOf[v] = append(pagesOf[v], i)
				}
			}
		}
		for _, b := range bots {
			pages := pagesOf[b.view]
			isAlike := func(c draftChange) bool { return c.Closes == closes && slices.Equal(pagesOf[c.Bots[0].view], pages) }
			if i := slices.IndexFunc(changes, isAlike); i >= 0 {
				changes[i].Bots = append(changes[i].Bots, b)
			} else if pages != nil {
				changes = append(changes, draftChange{closes, len(pages), []bot{b}})
			}
		}
	}
	return changes
}

// splitFix returns a fix's sentence, and the lines after it, which are meant to be copied. Both are safe to show.
func splitFix(fix string) (advice, paste string) {
	lines := strings.Split(fix, "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines[0], strings.Join(lines[1:], "\n")
}
