package main

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
)

// A digest gathers what a crawl's records say beyond their outcomes.
type digest struct {
	changes  map[crawler.Change]int
	withheld int
	// unmatched names the --extract fields that no record has had.
	unmatched []string
}

func (d *digest) add(r *crawler.Record) {
	if r.Change != "" {
		d.changes[r.Change]++
	}
	if r.Withheld {
		d.withheld++
	}
	d.unmatched = slices.DeleteFunc(d.unmatched, func(name string) bool { return r.Fields[name] != nil })
}

func (d *digest) remarks() (sentences []string) {
	if len(d.changes) > 0 {
		sentences = append(sentences, fmt.Sprintf("The refresh found %d new, %d changed, %d unchanged and %d gone.",
			d.changes[crawler.New], d.changes[crawler.Changed], d.changes[crawler.Unchanged], d.changes[crawler.Gone]))
	}
	if d.withheld > 0 {
		sentences = append(sentences, fmt.Sprintf("The content of %s is withheld, as the site asks.", counted(d.withheld, "page")))
	}
	for _, name := range d.unmatched {
		sentences = append(sentences, fmt.Sprintf("No record has the field %s of --extract.", name))
	}
	return sentences
}
