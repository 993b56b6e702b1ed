package export

import (
	"bufio"
	"cmp"
	"io"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outfile"
)

// A stream is a file, or the caller's own writer.
type stream struct {
	format *Format
	path   string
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

func openStream(format *Format, l layout, purposes purposes, w io.Writer) (_ destination, err error) {
	s := &stream{format: format, path: l.path}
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
	loss = cmp.Or(s.loss(end), s.gapInList(end))
	if s.file == nil {
		return loss, nil
	}
	for _, file := range append(s.others, s.file) {
		switch {
		case err != nil:
			file.Discard()
		case loss == nil, !s.file.Replaces:
			err = file.Commit()
		default:
			loss.Partial, err = file.SetAside()
		}
	}
	return loss, err
}

// loss says why the older file must stay, or returns nil if this one may take its place.
func (s *stream) loss(end ending) *Loss {
	if s.comparison == nil || end.isSelection {
		return nil
	}
	if !s.comparison.doubtful && !end.cutShort && end.parked == nil && (end.limit == "" || s.format.outcomes) {
		return nil // The older file need not be read.
	}
	end.replacesAll = true
	v := s.comparison.judge(end, func(yield func(oldPage)) {
		s.format.readPages(s.path, func(url string, d digest) { yield(oldPage{url: url, digest: d}) })
	})
	var stays bool
	switch {
	case v.before == 0:
	case end.cutShort:
		// A crawl that goes on from its state has all that the older file has.
		stays = v.outages != nil || v.unvisited > 0 || s.format.whole && v.now <= v.before
	case end.acceptLosses:
	case v.outages != nil:
		stays = true
	case !s.format.outcomes:
		stays = v.now == 0 && v.isDown || v.stranded > 0 || end.limit != "" && v.now < v.before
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
