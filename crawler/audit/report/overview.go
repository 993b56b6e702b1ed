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
	Levels []levelCount
	// Kinds are in order of weight, and First are those to start with.
	Kinds, First []findingKind
	AnyLinks     bool
}

type levelCount struct {
	Level lint.Level
	Count int
}

// A findingKind is all the findings of one id, for which the heaviest stands.
type findingKind struct {
	audit.Finding
	// Number is the heaviest one's place among all findings, from 1.
	Number, Count int
	Advice, Paste string
}

func overviewOf(findings []audit.Finding) overview {
	o := overview{Levels: []levelCount{{Level: lint.Error}, {Level: lint.Warning}, {Level: lint.Note}}}
	for i, f := range findings {
		o.Levels[slices.IndexFunc(o.Levels, func(c levelCount) bool { return c.Level == f.Level })].Count++
		o.AnyLinks = o.AnyLinks || len(f.Links) > 0
		kind := slices.IndexFunc(o.Kinds, func(k findingKind) bool { return k.ID == f.ID })
		if kind < 0 {
			advice, paste := splitFix(f.Fix)
			kind = len(o.Kinds)
			o.Kinds = append(o.Kinds, findingKind{Finding: f, Number: i + 1, Advice: advice, Paste: paste})
		}
		o.Kinds[kind].Count++
	}
	for _, kind := range o.Kinds {
		if kind.Level != lint.Note && len(o.First) < firstSteps {
			o.First = append(o.First, kind)
		}
	}
	return o
}

// splitFix returns a fix's sentence, and the lines after it, which are meant to be copied. Both are safe to show.
func splitFix(fix string) (advice, paste string) {
	lines := strings.Split(fix, "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines[0], strings.Join(lines[1:], "\n")
}
