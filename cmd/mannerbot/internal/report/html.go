package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// The page shows this many findings of one id, and this many URLs of each.
const (
	maxOfOneID     = 100
	maxFindingURLs = 50
)

var (
	//go:embed report.html
	layout string
	//go:embed report.css
	style string
	//go:embed report.js
	script string
)

// A page is all that the template shows.
type page struct {
	*audit.Result
	summary
	Site, Version, AdSenseAnswer string
	Levels                       map[string]int
	Shown                        []shownFinding
	Omitted                      map[string]int
	Map                          folderMap
	Listings                     []listing
	Bots                         []string
	Table                        urlTable

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

type shownFinding struct {
	audit.Finding
	Number   int
	Links    []string
	MoreURLs int
}

// A listing is a robots.txt, line by line.
type listing struct {
	audit.File
	Lines []listedLine
}

type listedLine struct {
	Number, Decides int
	Text            string
	IsRule          bool
	Findings        []shownFinding
}

// A urlTable is the data for the script, by column because that is far smaller than by row. report.js describes it.
type urlTable struct {
	Home    string       `json:"home"`
	URLs    []string     `json:"urls"`
	Titles  []string     `json:"titles"`
	Folders []int        `json:"folders"`
	Facts   []int        `json:"facts"`
	Kinds   []urlFacts   `json:"kinds"`
	Views   []viewColumn `json:"views"`
	ViewOf  []int        `json:"viewOf"`
}

// urlFacts are what many URLs have in common.
type urlFacts struct {
	Kind         audit.Kind `json:"kind"`
	Status       int        `json:"status"`
	Ads          bool       `json:"ads"`
	NotInspected string     `json:"notInspected"`
}

type viewColumn struct {
	States  string  `json:"states"`
	Lines   []int32 `json:"lines"`
	Changed []int   `json:"changed"`
}

// HTML writes the whole report as one page that loads nothing.
func HTML(w io.Writer, result *audit.Result) error {
	t, err := template.New("report").Funcs(template.FuncMap{
		"comma": comma, "counted": counted, "join": strings.Join, "text": plain.Text,
		"lines": func(text string) []string { return strings.Split(text, "\n") },
	}).Parse(layout)
	if err != nil {
		return err
	}
	// A browser hashes the script after it has turned CRLF into LF.
	code := strings.ReplaceAll(script, "\r\n", "\n")
	hash := sha256.Sum256([]byte(code))
	p := page{
		Result: result, summary: summarize(result), Site: siteName(result), Version: version.String(),
		AdSenseAnswer: adSenseAnswers[result.AdSense.Answer], Levels: map[string]int{},
		Style: template.CSS(style), Script: template.JS(code), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	home, bots := weburl.URL(result.Seeds[0]).Origin(), botsOf(result)
	if len(result.Files) > 0 {
		home = weburl.URL(result.Files[0].URL).Origin()
	}
	p.Map = mapFolders(result, bots, home)
	p.addFindings()
	p.addListings()
	p.addTable(bots, home)
	return t.Execute(w, &p)
}

func (p *page) addFindings() {
	for _, level := range []lint.Level{lint.Error, lint.Warning, lint.Note} {
		p.Levels[string(level)] = 0
	}
	for _, f := range p.Findings {
		p.Levels[string(f.Level)]++
	}
	var shown []audit.Finding
	shown, p.Omitted = Abridge(p.Findings, maxOfOneID)
	for i, f := range shown {
		links := f.URLs[:min(len(f.URLs), maxFindingURLs)]
		p.Shown = append(p.Shown, shownFinding{f, i + 1, links, len(f.URLs) - len(links)})
	}
}

func (p *page) addListings() {
	for i, file := range p.Files {
		byLine := map[int][]shownFinding{}
		for _, f := range p.Shown {
			if f.File == i {
				byLine[f.Line] = append(byLine[f.Line], f)
			}
		}
		l := listing{File: file}
		for number, text := range robotstxt.RawLines(strings.TrimRight(robotstxt.Text(file.Body, robotstxt.RFC), "\r\n")) {
			line := robotstxt.ReadLine(number, text, robotstxt.RFC)
			isRule := (line.Key == robotstxt.Allow || line.Key == robotstxt.Disallow) && line.Value != ""
			l.Lines = append(l.Lines, listedLine{number, file.Decides[number], strings.ReplaceAll(text, "\t", " "), isRule, byLine[number]})
		}
		if !slices.ContainsFunc(l.Lines, func(line listedLine) bool { return line.Text != "" }) {
			l.Lines = nil
		}
		p.Listings = append(p.Listings, l)
	}
}

func (p *page) addTable(bots []bot, home string) {
	table := urlTable{Home: home, Folders: p.Map.rowOf}
	indexOf := map[urlFacts]int{}
	for _, url := range p.URLs {
		facts := urlFacts{url.Kind, url.Status, url.Ads, plain.Text(url.NotInspected)}
		if _, ok := indexOf[facts]; !ok {
			indexOf[facts], table.Kinds = len(table.Kinds), append(table.Kinds, facts)
		}
		table.URLs, table.Titles = append(table.URLs, shorten(url.URL, home)), append(table.Titles, plain.Text(url.Title))
		table.Facts = append(table.Facts, indexOf[facts])
	}
	for _, view := range p.Views {
		states, column := make([]byte, len(view.Access)), viewColumn{Lines: make([]int32, len(view.Access)), Changed: []int{}}
		for i, access := range view.Access {
			if states[i], column.Lines[i] = byte(stateOf(access)), access.Line; access.Changed {
				column.Changed = append(column.Changed, i)
			}
		}
		column.States = string(states)
		table.Views = append(table.Views, column)
	}
	for _, b := range bots {
		p.Bots, table.ViewOf = append(p.Bots, label(b.Agent)), append(table.ViewOf, b.view)
	}
	p.Table = table
}
