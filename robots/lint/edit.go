package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// emptyRule forbids nothing. It ends a group that has no other rule, which would else run into the next.
const emptyRule = "Disallow:"

// An edit is a change to a file, by the numbers of its lines.
type edit struct {
	deleted map[int]bool
	below   map[int][]string // new lines, by the line that they follow
	groups  [][]string       // new groups for the end of the file
}

func newEdit() *edit { return &edit{deleted: map[int]bool{}, below: map[int][]string{}} }

// endGroups gives an empty rule to each group that the edit would leave without any.
func (e *edit) endGroups(groups []robotstxt.Group) {
	for i := range groups {
		group := &groups[i]
		last := lastLine(group)
		hasRule := e.below[last] != nil || slices.ContainsFunc(group.Rules, func(rule robotstxt.Line) bool { return !e.deleted[rule.Number] })
		if !hasRule && (group.Rules != nil || e.groups != nil) {
			e.below[last] = []string{emptyRule}
		}
	}
}

// lastLine returns the line below which a group takes new rules.
func lastLine(group *robotstxt.Group) int {
	if group.Rules != nil {
		return group.Rules[len(group.Rules)-1].Number
	}
	last := group.Agents[len(group.Agents)-1].Number
	if group.Extras != nil {
		last = max(last, group.Extras[len(group.Extras)-1].Number)
	}
	return last
}

// apply keeps every other byte of a file. New lines end as its first line does.
func (e *edit) apply(body []byte) []byte {
	text, hasBOM := strings.CutPrefix(string(body), bom)
	newline := "\n"
	if end := lineEnd.FindString(text); end != "" {
		newline = end
	}
	var out strings.Builder
	open, blank := false, true // whether the last line lacks its end, and whether it is blank
	write := func(line, end string) {
		if open {
			out.WriteString(newline)
		}
		out.WriteString(line + end)
		open, blank = end == "", strings.TrimSpace(line) == ""
	}
	number := 0
	for line, end := range linesWithEnds(text) {
		number++
		if !e.deleted[number] {
			write(line, end)
		}
		for _, added := range e.below[number] {
			write(added, newline)
		}
	}
	for _, group := range e.groups {
		if !blank {
			write("", newline)
		}
		for _, added := range group {
			write(added, newline)
		}
	}
	if hasBOM {
		return []byte(bom + out.String())
	}
	return []byte(out.String())
}

// advice words an edit as the Fix of a finding. The edit adds nothing within the file but empty rules.
func (e *edit) advice() string {
	var deleted, emptied []int
	for _, number := range slices.Sorted(maps.Keys(e.deleted)) {
		if e.below[number] == nil {
			deleted = append(deleted, number)
		} else {
			emptied = append(emptied, number)
		}
	}
	var steps, added []string
	if deleted != nil {
		steps = append(steps, "delete "+nameLines(deleted, len(deleted)))
	}
	if emptied != nil {
		steps = append(steps, fmt.Sprintf(`change %s to "%s"`, nameLines(emptied, len(emptied)), emptyRule))
	}
	// Only the last group can lack a rule to begin with.
	if len(e.below) > len(emptied) {
		added = append(added, emptyRule)
	}
	for _, group := range e.groups {
		added = append(added, strings.Join(group, "\n"))
	}
	if added == nil {
		return strings.Join(steps, ", and ") + "."
	}
	return strings.Join(append(steps, "add at the end of the file:\n"), ", and ") + strings.Join(added, "\n\n")
}

// deletion words the deletion of some rules.
func deletion(f *file, lines ...int) string {
	e := newEdit()
	for _, number := range lines {
		e.deleted[number] = true
	}
	e.endGroups(f.views[robotstxt.RFC].Groups)
	return e.advice()
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
