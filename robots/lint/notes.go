package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// joinNotes makes one of the notes that differ only in their line. The findings must be in the order of their lines.
func joinNotes(findings []Finding) []Finding {
	var joined []Finding
	places := map[string]int{}
	for _, f := range findings {
		if f.Level != Note || f.Lines != nil {
			joined = append(joined, f)
			continue
		}
		key := fmt.Sprint([]string{f.ID, f.Message, f.Fix}, f.URLs, f.Agents)
		place, seen := places[key]
		if !seen {
			places[key] = len(joined)
			joined = append(joined, f)
			continue
		}
		first := &joined[place]
		if first.Lines == nil {
			first.Lines = []int{first.Line}
		}
		first.Lines = append(first.Lines, f.Line)
	}
	for _, place := range places {
		if note := &joined[place]; note.Lines != nil {
			note.Message += " The same holds for " + nameLines(note.Lines[1:], 10) + "."
		}
	}
	return joined
}

// nameLines returns a phrase such as "line 4" or "lines 4-9, 12 and 15". It only counts those after mostRuns.
func nameLines(numbers []int, mostRuns int) string {
	if len(numbers) == 1 {
		return "line " + strconv.Itoa(numbers[0])
	}
	var runs []string
	rest := numbers
	for len(rest) > 0 && len(runs) < mostRuns {
		length := 1
		for length < len(rest) && rest[length] == rest[0]+length {
			length++
		}
		run := strconv.Itoa(rest[0])
		if length > 1 {
			run += "-" + strconv.Itoa(rest[length-1])
		}
		runs, rest = append(runs, run), rest[length:]
	}
	if len(rest) > 0 {
		runs = append(runs, fmt.Sprintf("%d more", len(rest)))
	}
	return "lines " + series(runs)
}

// series joins some words as a sentence does.
func series(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// list names some agents in a sentence.
func list(agents []string) string {
	const most = 5
	names := slices.Clone(agents[:min(len(agents), most)])
	if i := slices.Index(names, "*"); i >= 0 {
		names = append(slices.Delete(names, i, i+1), "any bot that the file does not name")
	}
	if len(agents) > most {
		names = append(names, fmt.Sprintf("%d more", len(agents)-most))
	}
	return series(names)
}
