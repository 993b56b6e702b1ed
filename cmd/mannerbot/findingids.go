package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// allFindingIDs are those of both lint and audit, because one config serves the two.
func allFindingIDs() []string {
	ids := slices.Concat(lint.IDs(), audit.IDs())
	slices.Sort(ids)
	return slices.Compact(ids)
}

// readIgnored spells the ids of --ignore as findings do, and refuses one that does not exist.
func (f *findingFlags) readIgnored() error {
	for i, typed := range f.ignore {
		id := strings.ToLower(strings.TrimSpace(typed))
		if id != "" && !slices.Contains(allFindingIDs(), id) {
			return fmt.Errorf("--ignore: no finding has the id %q: %s", typed, suggestID(id))
		}
		f.ignore[i] = id
	}
	return nil
}

func suggestID(typed string) string {
	ids := allFindingIDs()
	if other := nearest(typed, ids); other != "" {
		return "did you mean " + other + "?"
	}
	// It may be a part of an id, such as "shadowed".
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.Contains(id, typed) })
	if len(ids) > 0 && len(ids) <= 3 {
		return "did you mean " + strings.Join(ids, " or ") + "?"
	}
	return "an id stands in brackets after each finding, as in [shadowed-rule]"
}
