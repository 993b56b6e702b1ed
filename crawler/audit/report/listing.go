package report

import (
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A listing is a robots.txt, line by line. It has no lines if the file is blank.
type listing struct {
	audit.File
	Lines []listedLine
}

type listedLine struct {
	Number, Decides int
	Text            string
	IsRule          bool
	Findings        []badge
}

// A badge leads from a line to the finding with that Number.
type badge struct {
	Number int
	ID     string
	Level  lint.Level
}

// A place is a line of one of the result's files. File is -1 if it is in none of them.
type place struct {
	File int `json:"file"`
	Line int `json:"line"`
}

func listingsOf(result *audit.Result) (listings []listing) {
	badges := map[place][]badge{}
	for i, f := range result.Findings {
		lines := f.Lines
		if lines == nil {
			lines = []int{f.Line}
		}
		for _, line := range lines {
			at := place{f.File, line}
			badges[at] = append(badges[at], badge{i + 1, f.ID, f.Level})
		}
	}
	for i, file := range result.Files {
		l := listing{File: file}
		for number, text := range robotstxt.RawLines(strings.TrimRight(robotstxt.Text(file.Body, robotstxt.RFC), "\r\n")) {
			line := robotstxt.ReadLine(number, text, robotstxt.RFC)
			isRule := (line.Key == robotstxt.Allow || line.Key == robotstxt.Disallow) && line.Value != ""
			l.Lines = append(l.Lines, listedLine{number, file.Decides[number], oneLine(text), isRule, badges[place{i, number}]})
		}
		if !slices.ContainsFunc(l.Lines, func(line listedLine) bool { return line.Text != "" }) {
			l.Lines = nil
		}
		listings = append(listings, l)
	}
	return listings
}

// filesInForce gives, by origin, the index of the file whose lines decide for the bots of a view:
// the one that they were served, or else the first that any agent was.
func filesInForce(result *audit.Result, view *audit.View) map[string]int {
	files := map[string]int{}
	for _, reply := range result.Replies {
		file := reply.File
		if file < 0 {
			file = draftIndex(result)
		}
		if file < 0 || len(result.Files[file].Body) == 0 {
			continue
		}
		origin := weburl.URL(reply.URL).Origin()
		_, known := files[origin]
		if !known || slices.ContainsFunc(view.Agents, func(a robots.Agent) bool { return slices.Contains(reply.Agents, a.Name) }) {
			files[origin] = file
		}
	}
	return files
}
