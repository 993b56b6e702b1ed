package export

import (
	"bufio"
	"cmp"
	"io"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/internal/outfile"
)

// A stream is a file, or the caller's own writer.
type stream struct {
	format *Format
	path   string
	report *Report
	buffer *bufio.Writer
	writer writer
	// file is nil for the caller's writer, and comparison unless there is an older file.
	file       *outfile.File
	comparison *comparison
	// others are the further files that the format has made.
	others []*outfile.File
	// listsPage is set once a list has a page that is no login.
	listsPage bool
}

func openStream(format *Format, l layout, purposes purposes, report *Report, w io.Writer) (_ destination, err error) {
	s := &stream{format: format, path: l.path, report: report}
	if l.path == "" {
		s.buffer = bufio.NewWriterSize(w, outfile.BufferSize)
	} else {
		s.file, err = outfile.Create(l.path, outfile.Options{Whole: format.whole, Private: l.crawl.Private})
		if err != nil {
			return nil, err
		}
		s.buffer = s.file.Writer
		l.createBeside = func(path string) (io.Writer, error) {
			other, err := outfile.Create(path, outfile.Options{Whole: true, Private: l.crawl.Private})
			if err == nil {
				s.others = append(s.others, other)
			}
			return other, err
		}
		if s.file.Replaces {
			s.comparison = newComparison(purposes)
			s.comparison.onlyFaults = format.outcomes && !l.features.Text && len(l.fields) == 0
		}
	}
	s.writer, err = format.stream(s.buffer, l)
	if err != nil {
		s.abandon()
		return nil, err
	}
	return s, nil
}

func (s *stream) write(r crawler.Record) error {
	if s.comparison != nil {
		r := r // Only a run with an older file moves its records to the heap.
		s.comparison.note(&r, unlessUndrawn(&r, s.format.digest(&r)))
	}
	s.listsPage = s.listsPage || s.format.needs.facts && isListed(&r) && !login.IsLoginURL(r.URL)
	return s.writer.Write(r)
}

func (s *stream) flush() error { return s.buffer.Flush() }

func (s *stream) finish(end ending) (loss *Loss, err error) {
	if err := cmp.Or(s.writer.Close(), s.flush()); err != nil {
		s.abandon()
		return nil, err
	}
	v := s.judge(end)
	loss = cmp.Or(s.loss(v, end), s.gapInList(end))
	keepsOlder := loss == nil && s.keepsOlder(v, end)
	if s.file == nil {
		return loss, nil
	}
	for _, file := range append(s.others, s.file) {
		switch {
		case err != nil:
			file.Discard()
		case keepsOlder && file == s.file:
			s.report.OlderFile, err = file.CommitKeepingOlder()
		case loss == nil, !s.file.Replaces:
			err = file.Commit()
		default:
			loss.Partial, err = file.SetAside()
		}
	}
	return loss, err
}

// keepsOlder reports whether the file that this one replaces is to stay beside it, and tells the report why.
func (s *stream) keepsOlder(v verdict, end ending) bool {
	switch {
	case end.isSelection:
		// Changes are meant to replace the last ones, but not a copy of the whole crawl.
		return outage.IsMost(v.unvisited, s.report.pages)
	case end.acceptLosses, end.limit != "", v.unvisited < outage.MinPages:
		return false
	}
	// Without a state, nothing has asked whether those pages are gone.
	s.report.IsFaultToBlame = v.hidden >= outage.MinPages
	hasShrunk := outage.IsShrunk(v.before, v.now) && 4*v.unvisited > v.before && !end.narrowed && !s.comparison.onlyFaults
	if s.report.IsFaultToBlame || hasShrunk {
		s.report.Unreached = v.unvisited
	}
	return s.report.Unreached > 0
}

// judge compares the output with the older file. The verdict is empty if that need not be read.
func (s *stream) judge(end ending) verdict {
	if s.comparison == nil || !s.comparison.doubtful && !end.cutShort && !end.isSelection && end.parked == nil && end.limit == "" {
		return verdict{}
	}
	end.replacesAll = true
	return s.comparison.judge(end, func(yield func(oldPage)) {
		s.format.readPages(s.path, func(url string, d digest) { yield(oldPage{url: url, digest: d}) })
	})
}

// loss says why the older file must stay, or returns nil if this one may take its place.
func (s *stream) loss(v verdict, end ending) *Loss {
	var stays bool
	switch {
	case end.isSelection:
		// The next run writes all of these changes again.
		stays = end.cutShort && s.comparison != nil
		v.outages = nil
	case v.before == 0:
	case end.cutShort:
		// A crawl that goes on from its state has all that the older file has.
		stays = v.outages != nil || v.unvisited > 0 || s.format.whole && v.now <= v.before
	case end.acceptLosses:
	case v.outages != nil, v.now == 0 && v.isDown, v.stranded > 0:
		stays = true
	case end.limit == crawler.StoppedByMaxTime && s.format.outcomes:
		// How far it gets differs from night to night.
		stays = 2*v.answered < v.before
	case end.limit != "":
		// Under the same limit as before, a page that has gone is no loss.
		stays = v.answered < v.before
	}
	if !stays {
		return nil
	}
	return &Loss{Path: s.path, Outages: v.outages, IsCutShort: end.cutShort, Before: v.before, Now: v.now}
}

// gapInList is for a list that is exported. Unlike records, it does not show by itself what it lacks.
func (s *stream) gapInList(end ending) *Loss {
	switch {
	case !s.format.needs.facts, !end.isStored, end.isSelection, end.acceptLosses:
	case end.limit != "" || end.parked != nil:
		return &Loss{Path: s.path, Why: errUnfinished}
	case !s.listsPage:
		return &Loss{Path: s.path, Why: errNoPages}
	}
	return nil
}

func (s *stream) abandon() {
	if s.file != nil {
		s.file.Discard()
	}
	for _, file := range s.others {
		file.Discard()
	}
}
