package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler"
)

// A digest gathers what a crawl's records say beyond their outcomes, and what the output lacks.
type digest struct {
	changes           map[crawler.Change]int
	withheld, notHTML int
	leftOut, textless tally
	// hindered counts the rendered pages that asked for something that robots.txt forbids, and blockedResource is the first such.
	hindered        int
	blockedResource string
	// cutShort counts the rendered pages that lack something else.
	cutShort int
	// outdated counts the pages whose text was made under earlier settings.
	outdated int
	// unmatchedFields names the --extract fields that no record has had.
	unmatchedFields    []string
	unmatchedSelectors []string
}

// A tally counts the pages with one kind of trouble, and names the first few.
type tally int

func (t *tally) add(warn func(string), format string, args ...any) {
	*t++
	if *t <= listed {
		warn(fmt.Sprintf(format, args...))
	}
}

// countRecord is for every record, whether it is written or not.
func (d *digest) countRecord(r *crawler.Record) {
	if r.Change != "" {
		if d.changes == nil {
			d.changes = map[crawler.Change]int{}
		}
		d.changes[r.Change]++
	}
	if r.Withheld {
		d.withheld++
	}
	if len(r.BlockedResources) > 0 {
		d.hindered++
		d.blockedResource = cmp.Or(d.blockedResource, r.BlockedResources[0])
	}
	if r.Rendered && r.Outcome == crawler.Fetched && !r.Withheld && r.Reason != "" {
		d.cutShort++
	}
	d.unmatchedFields = slices.DeleteFunc(d.unmatchedFields, func(name string) bool { return r.Fields[name] != nil })
}

// countText is for each record of an output that has the pages' text.
func (d *digest) countText(r *crawler.Record, warn func(string)) {
	switch {
	case r.TextError != "":
		d.textless.add(warn, "The page %s has no text: %s.", r.URL, r.TextError)
	case output.HasContent(r) && !output.IsPage(r) && !r.Sitemap && !r.Asset:
		d.notHTML++
	}
}

// remarks are for the summary.
func (d *digest) remarks() (sentences []string) {
	if len(d.changes) > 0 {
		sentences = append(sentences, fmt.Sprintf("The refresh found %d new, %d changed, %d unchanged and %d gone.",
			d.changes[crawler.New], d.changes[crawler.Changed], d.changes[crawler.Unchanged], d.changes[crawler.Gone]))
	}
	if n := d.changes[crawler.Unknown]; n > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"It cannot tell for %s that met a passing fault or went unvisited. The old content stays.", counted(n, "URL")))
	}
	if d.withheld > 0 {
		sentences = append(sentences, fmt.Sprintf("The content of %s is withheld, as the site asks.", counted(d.withheld, "page")))
	}
	if d.hindered > 0 {
		sentences = append(sentences, fmt.Sprintf("%s may not be whole: robots.txt forbids files that scripts need, such as %s.",
			counted(d.hindered, "rendered page"), d.blockedResource))
	}
	if d.cutShort > 0 {
		sentences = append(sentences, counted(d.cutShort, "rendered page")+" may not be whole: each record's reason says why.")
	}
	if d.notHTML > 0 {
		sentences = append(sentences,
			fmt.Sprintf("Only HTML becomes text, which leaves out %s of other types.", counted(d.notHTML, "file")))
	}
	for _, name := range d.unmatchedFields {
		sentences = append(sentences, fmt.Sprintf("No record has the field %s of --extract.", name))
	}
	return sentences
}

// warnings say what went wrong, so they are for a quiet run too.
func (d *digest) warnings() (sentences []string) {
	if d.leftOut > 0 {
		sentences = append(sentences, fmt.Sprintf("In all, the output leaves out %s.", counted(int(d.leftOut), "page")))
	}
	if d.textless > 0 {
		sentences = append(sentences, fmt.Sprintf("In all, the text of %s could not be made.", counted(int(d.textless), "page")))
	}
	if d.outdated > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"The text of %s was made under the crawl's earlier settings. --refresh makes it anew.", counted(d.outdated, "page")))
	}
	for _, selector := range d.unmatchedSelectors {
		sentences = append(sentences, fmt.Sprintf("The selector %s matched nothing on any page that this run read.", selector))
	}
	return sentences
}
