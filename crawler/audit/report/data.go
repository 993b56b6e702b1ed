package report

import (
	"encoding/binary"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// pageData is what the scripts show; page/data.js describes it. It holds every URL and every finding,
// and stays small because it is laid out by column and says nothing twice.
type pageData struct {
	Home       string            `json:"home"`
	URLs       []string          `json:"urls"`
	Titles     []string          `json:"titles"`
	Folders    []int             `json:"folders"`
	Facts      []int             `json:"facts"`
	Inlinks    []runs            `json:"inlinks"`
	Canonicals map[int]int       `json:"canonicals"`
	Redirects  map[int]int       `json:"redirects"`
	Kinds      []urlFacts        `json:"kinds"`
	States     map[string]string `json:"states"`
	Views      []viewData        `json:"views"`
	Bots       []botData         `json:"bots"`
	Places     []place           `json:"places"`
	Findings   []findingData     `json:"findings"`
	Evidence   runs              `json:"evidence,omitempty"`
	Texts      []string          `json:"texts"`
}

type urlFacts struct {
	Kind         audit.Kind `json:"kind"`
	Status       int        `json:"status"`
	Ads          bool       `json:"ads"`
	NotInspected string     `json:"notInspected"`
	Reason       string     `json:"reason"`
	Indexable    string     `json:"indexable"`
	WhyNot       string     `json:"whyNot"`
	InSitemap    bool       `json:"inSitemap"`
}

var indexableWords = map[audit.Indexing]string{audit.Indexable: "yes", audit.NotIndexable: "no", audit.Undecided: "unknown"}

type botData struct {
	Label string `json:"label"`
	View  int    `json:"view"`
}

type viewData struct {
	States string  `json:"states"`
	Places []int32 `json:"places"`
	Gains  []int   `json:"gains,omitempty"`
	Losses []int   `json:"losses,omitempty"`
}

type findingData struct {
	ID       string     `json:"id"`
	Level    string     `json:"level"`
	Baseline string     `json:"baseline"`
	Message  string     `json:"message"`
	Place    int        `json:"place"`
	Quote    int        `json:"quote"`
	Advice   int        `json:"advice"`
	Paste    int        `json:"paste"`
	Bots     int        `json:"bots"`
	Faulty   runs       `json:"faulty,omitempty"`
	New      runs       `json:"new,omitempty"`
	Leading  runs       `json:"leading,omitempty"`
	Links    []linkData `json:"links,omitempty"`
}

type linkData struct {
	URL    int  `json:"url"`
	Status int  `json:"status"`
	Reason int  `json:"reason"`
	Pages  runs `json:"pages,omitempty"`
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

func (p *pool[T]) runs(values []T) runs {
	indexes := make([]int32, len(values))
	for i, value := range values {
		indexes[i] = int32(p.index(value))
	}
	return runsOf(indexes)
}

// runs are a list of indexes, in which a link on every page costs a few bytes. Each run of consecutive indexes is a varint:
// twice its distance from the end of the one before, plus one if a varint with its length follows.
type runs []byte

func runsOf(indexes []int32) (r runs) {
	for next := int64(0); len(indexes) > 0; {
		first, length := int64(indexes[0]), int64(1)
		for length < int64(len(indexes)) && int64(indexes[length]) == first+length {
			length++
		}
		if length == 1 {
			r = binary.AppendVarint(r, 2*(first-next))
		} else {
			r = binary.AppendVarint(binary.AppendVarint(r, 2*(first-next)+1), length)
		}
		next, indexes = first+length, indexes[length:]
	}
	return r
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
		Canonicals: map[int]int{}, Redirects: map[int]int{},
	}
	kinds := newPool[urlFacts]()
	for _, url := range result.URLs {
		p.urls.index(url.URL)
		data.Titles = append(data.Titles, plain.Text(url.Title))
		data.Inlinks = append(data.Inlinks, runsOf(url.Inlinks))
		data.Facts = append(data.Facts, kinds.index(urlFacts{
			url.Kind, url.Status, url.Ads, plain.Text(url.NotInspected), plain.Text(url.Reason),
			indexableWords[url.Indexing], readable(url.WhyNot), url.InSitemap,
		}))
	}
	// The site's own URLs have their numbers by now, so those of other sites come after them.
	for i, url := range result.URLs {
		if url.Canonical != "" {
			data.Canonicals[i] = p.urls.index(url.Canonical)
		}
		if url.Location != "" {
			data.Redirects[i] = p.urls.index(url.Location)
		}
	}
	for code, name := range stateNames {
		data.States[string(rune(code))] = name
	}
	for v := range result.Views {
		data.Views = append(data.Views, p.view(&result.Views[v]))
	}
	for _, b := range bots {
		data.Bots = append(data.Bots, botData{b.Label(), b.view})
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
		ID: f.ID, Level: string(f.Level), Baseline: string(f.Baseline),
		Message: readable(f.Message), Place: p.places.index(place{f.File, f.Line}),
		Quote: p.texts.index(oneLine(f.Text)), Advice: p.texts.index(advice), Paste: p.texts.index(paste),
		Bots:   p.texts.index(plain.Text(strings.Join(f.Agents, ", "))),
		Faulty: p.urls.runs(f.URLs[:f.Targets]), Leading: p.urls.runs(f.URLs[f.Targets:]), New: p.urls.runs(f.NewURLs),
	}
	for _, link := range f.Links {
		reason := p.texts.index(plain.Cell(link.Reason))
		data.Links = append(data.Links, linkData{p.urls.index(link.URL), link.Status, reason, p.urls.runs(link.Pages)})
	}
	return data
}
