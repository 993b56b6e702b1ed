package report

import (
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// pageData is what the scripts show; page/data.js describes it. It holds every URL and every finding,
// and stays small because it is laid out by column and says nothing twice.
type pageData struct {
	Home     string            `json:"home"`
	URLs     []string          `json:"urls"`
	Titles   []string          `json:"titles"`
	Folders  []int             `json:"folders"`
	Facts    []int             `json:"facts"`
	Kinds    []urlFacts        `json:"kinds"`
	States   map[string]string `json:"states"`
	Views    []viewData        `json:"views"`
	ViewOf   []int             `json:"viewOf"`
	Places   []place           `json:"places"`
	Findings []findingData     `json:"findings"`
	Evidence []int             `json:"evidence,omitempty"`
	Texts    []string          `json:"texts"`
}

type urlFacts struct {
	Kind         audit.Kind `json:"kind"`
	Status       int        `json:"status"`
	Ads          bool       `json:"ads"`
	NotInspected string     `json:"notInspected"`
	Reason       string     `json:"reason"`
}

type viewData struct {
	States string  `json:"states"`
	Places []int32 `json:"places"`
	Gains  []int   `json:"gains,omitempty"`
	Losses []int   `json:"losses,omitempty"`
}

type findingData struct {
	ID      string     `json:"id"`
	Level   string     `json:"level"`
	Message string     `json:"message"`
	Place   int        `json:"place"`
	Quote   int        `json:"quote"`
	Advice  int        `json:"advice"`
	Paste   int        `json:"paste"`
	Bots    int        `json:"bots"`
	Faulty  []int      `json:"faulty,omitempty"`
	Leading []int      `json:"leading,omitempty"`
	Links   []linkData `json:"links,omitempty"`
}

type linkData struct {
	URL    int   `json:"url"`
	Status int   `json:"status"`
	Reason int   `json:"reason"`
	Pages  []int `json:"pages,omitempty"`
}

// A pool numbers distinct values in the order in which they come.
type pool[T comparable] struct {
	values  []T
	indexes map[T]int
}

func newPool[T comparable]() *pool[T] { return &pool[T]{values: []T{}, indexes: map[T]int{}} }

func (p *pool[T]) index(value T) int {
	i, ok := p.indexes[value]
	if !ok {
		i = len(p.values)
		p.indexes[value] = i
		p.values = append(p.values, value)
	}
	return i
}

// runs returns the indexes of values as pairs of a first index and a length, so that a link on every page costs two numbers.
func (p *pool[T]) runs(values []T) (runs []int) {
	for _, value := range values {
		i, n := p.index(value), len(runs)
		if n > 0 && runs[n-2]+runs[n-1] == i {
			runs[n-1]++
		} else {
			runs = append(runs, i, 1)
		}
	}
	return runs
}

// A packer holds the pools while the data is made.
type packer struct {
	result      *audit.Result
	urls, texts *pool[string]
	places      *pool[place]
}

func dataOf(result *audit.Result, bots []bot, home string, folders []int) *pageData {
	p := packer{result, newPool[string](), newPool[string](), newPool[place]()}
	data := &pageData{
		Home: home, Folders: folders, Titles: []string{}, Facts: []int{}, Findings: []findingData{}, States: map[string]string{},
	}
	kinds := newPool[urlFacts]()
	for _, url := range result.URLs {
		p.urls.index(url.URL)
		data.Titles = append(data.Titles, plain.Text(url.Title))
		facts := urlFacts{url.Kind, url.Status, url.Ads, plain.Text(url.NotInspected), plain.Text(url.Reason)}
		data.Facts = append(data.Facts, kinds.index(facts))
	}
	for code, name := range stateNames {
		data.States[string(rune(code))] = name
	}
	for v := range result.Views {
		data.Views = append(data.Views, p.view(&result.Views[v]))
	}
	for _, b := range bots {
		data.ViewOf = append(data.ViewOf, b.view)
	}
	for _, f := range result.Findings {
		data.Findings = append(data.Findings, p.finding(f))
	}
	if evidence := result.AdSense.Evidence; evidence != nil {
		data.Evidence = p.urls.runs(evidence.URLs)
	}
	data.URLs, data.Kinds, data.Places, data.Texts = p.urls.values, kinds.values, p.places.values, p.texts.values
	for i, url := range data.URLs {
		data.URLs[i] = readable(shorten(url, home))
	}
	return data
}

func (p packer) view(view *audit.View) viewData {
	files := filesInForce(p.result, view)
	states := make([]byte, len(view.Access))
	data := viewData{Places: make([]int32, len(view.Access))}
	for i, access := range view.Access {
		file, ok := files[weburl.URL(p.result.URLs[i].URL).Origin()]
		if !ok {
			file = -1
		}
		states[i] = byte(stateOf(p.result, view, i))
		data.Places[i] = int32(p.places.index(place{file, int(access.Line)}))
		switch {
		case access.Changed && access.Allowed:
			data.Gains = append(data.Gains, i)
		case access.Changed:
			data.Losses = append(data.Losses, i)
		}
	}
	data.States = string(states)
	return data
}

func (p packer) finding(f audit.Finding) findingData {
	advice, paste := splitFix(f.Fix)
	data := findingData{
		ID: f.ID, Level: string(f.Level), Message: readable(f.Message), Place: p.places.index(place{f.File, f.Line}),
		Quote: p.texts.index(oneLine(f.Text)), Advice: p.texts.index(advice), Paste: p.texts.index(paste),
		Bots:   p.texts.index(plain.Text(strings.Join(f.Agents, ", "))),
		Faulty: p.urls.runs(f.URLs[:f.Targets]), Leading: p.urls.runs(f.URLs[f.Targets:]),
	}
	for _, link := range f.Links {
		reason := p.texts.index(plain.Cell(link.Reason))
		data.Links = append(data.Links, linkData{p.urls.index(link.URL), link.Status, reason, p.urls.runs(link.Pages)})
	}
	return data
}
