package main

import (
	"fmt"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/export"
	"github.com/mannerbot/mannerbot/internal/plain"
)

type sentences []string

func (s *sentences) addIf(applies bool, format string, args ...any) {
	if applies {
		*s = append(*s, fmt.Sprintf(format, args...))
	}
}

// outputRemarks are for the summary.
func outputRemarks(r *export.Report) (s sentences) {
	s.addIf(len(r.Changes) > 0, "The refresh found %d new, %d changed, %d unchanged and %d gone.",
		r.Changes[crawler.New], r.Changes[crawler.Changed], r.Changes[crawler.Unchanged], r.Changes[crawler.Gone])
	s.addIf(r.Changes[crawler.Unknown] > 0, "It cannot tell for %s that gave no usable answer or went unvisited. The old content stays.",
		plain.Counted(r.Changes[crawler.Unknown], "URL"))
	s.addIf(r.Withheld > 0, "The content of %s is withheld, as the site asks.", plain.Counted(r.Withheld, "page"))
	s.addIf(r.Hindered > 0, "%s may not be whole: robots.txt forbids files that scripts need, such as %s.",
		plain.Counted(r.Hindered, "rendered page"), r.BlockedResource)
	s.addIf(r.PartlyDrawn > 0, "%s may not be whole: each record's reason says why.", plain.Counted(r.PartlyDrawn, "rendered page"))
	s.addIf(r.OtherTypes > 0, "Only HTML, PDF, Markdown and plain text are read, which leaves out %s of other types.",
		plain.Counted(r.OtherTypes, "file"))
	s.addIf(r.LacksRows, "No page has a match of --rows.")
	for _, name := range r.UnmatchedFields {
		s.addIf(!r.LacksRows, "No record has the field %s of --extract.", name)
	}
	return s
}

// outputWarnings say what went wrong or was removed, so they are for a quiet run too.
func outputWarnings(r *export.Report) (s sentences) {
	for _, seed := range r.WithheldSeeds.First {
		s.addIf(true, "The seed %s is withheld: %s.", seed.Name, seed.Why)
	}
	for _, page := range r.LeftOut.First {
		s.addIf(true, "The page %s is left out of the output: %s.", page.Name, page.Why)
	}
	s.addIf(r.LeftOut.Count > 0, "In all, the output leaves out %s.", plain.Counted(r.LeftOut.Count, "page"))
	for _, page := range r.Textless.First {
		s.addIf(true, "The page %s has no text: %s.", page.Name, page.Why)
	}
	s.addIf(r.Textless.Count > 0, "In all, the text of %s could not be made.", plain.Counted(r.Textless.Count, "page"))
	s.addIf(r.IsPurposeLate, "The output may hold pages that refuse this purpose: they were crawled without one, "+
		"so tdmrep.json and licences were not read. To read them, crawl with --refresh and --purpose.")
	s.addIf(r.IsFaultToBlame, "A page or a sitemap failed, and may have led to more.")
	s.addIf(r.Unreached > 0, "The crawl did not reach %s of the older file, which is now %s.", plain.Counted(r.Unreached, "page"), r.OlderFile)
	s.addIf(r.OlderFile != "" && r.Unreached == 0, "The output holds only changes. The older file had most of the crawl, and is now %s.", r.OlderFile)
	s.addIf(r.NotKept, "To fetch the pages again that were not kept, crawl with --refresh.")
	s.addIf(r.Outdated > 0, "The text of %s was made under the crawl's earlier settings. --refresh makes it anew.",
		plain.Counted(r.Outdated, "page"))
	for _, selector := range r.UnmatchedSelectors {
		s.addIf(true, "The selector %s matched nothing on any page that this run read.", selector)
	}
	for _, file := range r.Edited.First {
		s.addIf(true, "%s has been edited or replaced, so it is kept as it is. Remove it to get the site's version.", file.Name)
	}
	s.addIf(r.Edited.Count > len(r.Edited.First), "In all, %s are kept as you left them.", plain.Counted(r.Edited.Count, "file"))
	s.addIf(r.Unwritable.Count > 0, "%s could not be written: %s is no folder any more, and nothing is written through a link. "+
		"Put the folder back, or make the whole --out a link.", plain.Counted(r.Unwritable.Count, "file"), firstName(r.Unwritable))
	s.addIf(r.Stale.Count > 0, "Kept %s from an earlier run, such as %s: the site gave no usable answer. Each URL's record says why.",
		plain.Counted(r.Stale.Count, "file"), firstName(r.Stale))
	s.addIf(r.Removed.Count > 0, "Removed %s, such as %s: the crawl no longer has that content. Each URL's record says why.",
		plain.Counted(r.Removed.Count, "file"), firstName(r.Removed))
	s.addIf(r.Missing.Count > 0, "The mirror lacks %d of the files that its pages need, such as %s. "+
		"They take --assets, and then their records say why. Ads and analytics are never fetched.", r.Missing.Count, firstName(r.Missing))
	s.addIf(r.Start != "", "The mirror starts at %s", r.Start)
	return s
}

func firstName(list export.List) string {
	if list.Count == 0 {
		return ""
	}
	return list.First[0].Name
}
