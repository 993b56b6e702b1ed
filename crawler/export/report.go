package export

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
)

// maxListed is how many items a list names.
const maxListed = 5

// A Report says what a crawl's records hold beyond their outcomes, and what the output lacks.
type Report struct {
	// Loss is set if an older copy has stayed in place of this output.
	Loss *Loss
	// OlderFile is the new name of an older file that has much which this one lacks.
	OlderFile string
	// Unreached counts the pages of that file which the crawl did not come to, unless this is a selection of changes.
	// IsFaultToBlame is set if a page or a sitemap has failed that may have led to them.
	Unreached      int
	IsFaultToBlame bool
	// IsPurposeLate is set if pages were stored before a purpose was named, and so without a look at tdmrep.json and licences.
	IsPurposeLate bool

	// These count every record, whether it is selected or not.
	Changes  map[crawler.Change]int
	Withheld int
	// WithheldSeeds are the seeds whose content no output has.
	WithheldSeeds List
	// Hindered counts the rendered pages that asked for something that robots.txt forbids, and BlockedResource is the first such.
	Hindered        int
	BlockedResource string
	// PartlyDrawn counts the rendered pages that lack something else.
	PartlyDrawn int
	// UnmatchedFields are those of [Output.Fields] that no record has.
	UnmatchedFields []string
	// LacksRows is set if rows were selected, and no record has any.
	LacksRows bool

	// HasText is set if the output holds the pages' text.
	HasText bool
	// Textless are the URLs whose text could not be made, and OtherTypes counts the files of a type that has none.
	Textless   List
	OtherTypes int
	// Outdated counts the pages whose text was made under the crawl's earlier settings.
	Outdated int
	// UnmatchedSelectors are those of Content and Drop that matched nothing on any page whose text was made.
	UnmatchedSelectors []string

	// NotKept is set if some page was stored before the crawl kept what this output needs. A refresh mends that.
	NotKept bool
	// LeftOut are the URLs that could not be written.
	LeftOut List
	// Removed are the files of a folder whose URLs have lost their content, and Edited those that stay because the user changed them.
	// Stale are those that stay because their URLs were refused, failed or were emptied.
	Removed, Edited, Stale List
	// Unwritable counts the files that are out of date because a link has taken their folder's place, and names the links.
	Unwritable List
	// Missing are the URLs that the pages of a mirror need, and that it lacks. Start is the mirror's first page.
	Missing List
	Start   string

	// pages counts the crawl's pages, whether they are selected or not.
	pages int
}

// A List counts URLs or files, and names the first five.
type List struct {
	Count int
	First []Item
}

// An Item is a URL or a file, with the reason why it is listed if that differs from item to item.
type Item struct {
	Name string
	Why  error
}

func (l *List) add(name string, why error) {
	l.Count++
	if l.Count <= maxListed {
		l.First = append(l.First, Item{name, why})
	}
}

func (report *Report) count(r *crawler.Record) {
	if r.Change != "" {
		if report.Changes == nil {
			report.Changes = map[crawler.Change]int{}
		}
		report.Changes[r.Change]++
	}
	if r.HasContent() && !r.Asset && !r.Sitemap {
		report.pages++
	}
	if r.Withheld {
		report.Withheld++
	}
	if r.Withheld && r.Depth == 0 && !r.Sitemap {
		report.WithheldSeeds.add(r.URL, errors.New(r.Reason))
	}
	if len(r.BlockedResources) > 0 {
		report.Hindered++
		report.BlockedResource = cmp.Or(report.BlockedResource, r.BlockedResources[0])
	}
	if r.Rendered && r.Outcome == crawler.Fetched && !r.Withheld && r.Reason != "" && !isKept(r) {
		report.PartlyDrawn++
	}
	report.countFields(r)
}

func (report *Report) countFields(r *crawler.Record) {
	report.LacksRows = report.LacksRows && r.Rows == nil
	report.UnmatchedFields = slices.DeleteFunc(report.UnmatchedFields, func(name string) bool {
		return r.Fields[name] != nil || slices.ContainsFunc(r.Rows, func(row map[string]any) bool { return row[name] != nil })
	})
}

// countText is for each record of an output that has the pages' text.
func (report *Report) countText(r *crawler.Record) {
	switch {
	case extract.CanHaveText(r) && !extract.IsDocument(r):
		report.OtherTypes++
	case r.TextError != "":
		report.Textless.add(r.URL, errors.New(r.TextError))
	}
}
