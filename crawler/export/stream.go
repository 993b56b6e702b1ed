package export

import (
	"bufio"
	"cmp"
	"io"

	"github.com/mannerbot/mannerbot/crawler"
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
}

func openStream(format *Format, l layout, purposes purposes, w io.Writer) (_ destination, err error) {
	s := &stream{format: format, path: l.path}
	if l.path == "" {
		s.buffer = bufio.NewWriterSize(w, outfile.BufferSize)
	} else {
		s.file, err = outfile.Create(l.path, outfile.Options{Whole: format.whole, Private: l.private})
		if err != nil {
			return nil, err
		}
		s.buffer = s.file.Writer
		if s.file.Replaces {
			s.comparison = newComparison(purposes)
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
		s.compare(r)
	}
	return s.writer.Write(r)
}

// compare has a record of its own, so that only a run with an older file moves one to the heap.
func (s *stream) compare(r crawler.Record) { s.comparison.note(&r, s.format.digest(&r)) }

func (s *stream) flush() error { return s.buffer.Flush() }

func (s *stream) finish(end ending) (loss *LossError, err error) {
	if err := cmp.Or(s.writer.Close(), s.flush()); err != nil || s.file == nil {
		s.abandon()
		return nil, err
	}
	if loss = s.loss(end); loss == nil {
		return nil, s.file.Commit()
	}
	loss.Partial, err = s.file.SetAside()
	return loss, err
}

// loss says why the older file must stay, or returns nil if this one may take its place.
func (s *stream) loss(end ending) *LossError {
	if s.comparison == nil || end.isSelection {
		return nil
	}
	end.replacesAll = true
	v := s.comparison.judge(end, func(yield func(oldPage)) {
		s.format.readPages(s.path, func(url string, d digest) { yield(oldPage{url: url, digest: d}) })
	})
	var stays bool
	switch {
	case v.before == 0:
	case end.cutShort:
		// A crawl that goes on from its state has all that the older file has, and more.
		stays = v.unvisited > 0 || v.now <= v.before || v.outages != nil
	case end.acceptLosses:
	case v.outages != nil, v.now == 0 && (v.isDown || end.limit != ""):
		stays = true
	default:
		stays = v.stranded > 0 || s.format.whole && end.limit != "" && v.now < v.before
	}
	if !stays {
		return nil
	}
	return &LossError{Path: s.path, Outages: v.outages, Before: v.before, Now: v.now}
}

func (s *stream) abandon() {
	if s.file != nil {
		s.file.Discard()
	}
}
