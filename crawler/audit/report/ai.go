package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
)

const (
	aiQuestion = "Which AI bots can read the site?"
	askNote    = "A firewall may refuse a bot that robots.txt allows. To ask your server, audit with --agent mannerbot --agent NAME."
)

var aiPurposes = map[string]string{"ai-training": "training", "ai-search": "search", "user-fetch": "for a user"}

// An aiRow is an AI bot in words.
type aiRow struct {
	audit.AIBot
	Label, Purpose string
	Robots, Server phrase
	Marks          string
}

// A phrase is a few words, with the style sheet's class for their tone.
type phrase struct{ Text, Tone string }

// aiRows returns the bots by name.
func aiRows(result *audit.Result) (rows []aiRow) {
	for _, b := range result.AI {
		var marks []string
		for _, signal := range b.Signals {
			marks = append(marks, signal.Name+" on "+comma(signal.Pages))
		}
		rows = append(rows, aiRow{
			AIBot: b, Label: bot{Agent: b.Agent}.Label(), Purpose: cmp.Or(aiPurposes[b.Agent.Purpose], b.Agent.Purpose),
			Robots: robotsPhrase(b), Server: serverPhrase(b), Marks: strings.Join(marks, ", "),
		})
	}
	slices.SortFunc(rows, func(a, b aiRow) int { return cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
	return rows
}

func robotsPhrase(b audit.AIBot) phrase {
	if b.Agent.IgnoresRobots && b.Closed == 0 {
		return phrase{Text: "does not bind it"}
	}
	pages := b.Open + b.Closed + b.Unknown
	switch pages {
	case 0:
		return phrase{"no page known", "unknown"}
	case b.Unknown:
		return phrase{"not read", "unknown"}
	case b.Open:
		return phrase{"allows all", "open"}
	case b.Closed:
		return phrase{"closes all", "closed"}
	case b.Open + b.Unknown:
		return phrase{fmt.Sprintf("not read for %s of %s", comma(b.Unknown), comma(pages)), "unknown"}
	}
	if b.OnlyAdminClosed {
		return phrase{"allows all that is public", "open"}
	}
	return phrase{fmt.Sprintf("closes %s of %s", comma(b.Closed), comma(pages)), "mixed"}
}

func serverPhrase(b audit.AIBot) phrase {
	switch {
	case b.Agent.UserAgent == "":
		return phrase{Text: "sends no requests"}
	case b.Asked == 0:
		return phrase{Text: "not asked"}
	}
	var faults []string
	for _, status := range slices.Sorted(maps.Keys(b.Statuses)) {
		if status == 0 {
			faults = append(faults, "no answer")
		} else if status >= 400 {
			faults = append(faults, strconv.Itoa(status))
		}
	}
	ending := " of " + comma(b.Asked)
	if faults != nil {
		ending += " (" + strings.Join(faults, ", ") + ")"
	}
	switch {
	case b.Refused > 0:
		return phrase{"refused " + comma(b.Refused) + ending, "refused"}
	case b.Served == 0:
		return phrase{"served 0" + ending, "failed"}
	}
	return phrase{"served " + comma(b.Served) + ending, "open"}
}

// aiInShort sums the rows up in a few sentences.
func aiInShort(result *audit.Result) (sentences []string) {
	rows := aiRows(result)
	add := func(format string, describe func(names []string) string, applies func(aiRow) bool) {
		var names []string
		for _, row := range rows {
			if applies(row) {
				names = append(names, row.Agent.Name)
			}
		}
		if names != nil {
			sentences = append(sentences, fmt.Sprintf(format, describe(names)))
		}
	}
	byName := func(names []string) string { return english.WordSeries(names, "and") }
	byCount := func(names []string) string { return plain.Counted(len(names), "AI bot") }
	toned := func(tone string) func(aiRow) bool {
		return func(row aiRow) bool {
			return row.Robots.Tone == tone && !row.Agent.IgnoresRobots && !row.OnlyAdminClosed
		}
	}
	add("The server refused %s.", byName, func(row aiRow) bool { return row.Refused > 0 })
	add("robots.txt closes every page to %s.", byName, toned("closed"))
	add("robots.txt closes some pages to %s.", byCount, toned("mixed"))
	add("robots.txt allows every page to %s.", byCount, toned("open"))
	add("%s may read everything public: robots.txt closes only a login or an admin area.", byCount,
		func(row aiRow) bool { return row.OnlyAdminClosed && !row.Agent.IgnoresRobots })
	add("The audit cannot tell what robots.txt allows to %s.", byCount, toned("unknown"))
	add("robots.txt cannot keep out %s.", byName, func(row aiRow) bool { return row.Agent.IgnoresRobots })
	add("The server was not asked under the names of %s, and a firewall may refuse them.", byCount, func(row aiRow) bool {
		return row.Asked == 0 && row.Agent.UserAgent != ""
	})
	return sentences
}
