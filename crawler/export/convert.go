package export

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/scan"
)

const (
	// queueBudget bounds the bytes of the records in a queue. A parsed page takes some forty times its size.
	queueBudget = 4 << 20
	// recordOverhead is what a record counts for besides its content.
	recordOverhead = 4 << 10
)

// A textQueue holds records while their text is made. It is for one goroutine, on which it also calls emit.
// The records in it weigh no more than the budget, unless there is only one.
type textQueue struct {
	format    content.Format
	selectors *content.Selectors
	emit      func(crawler.Record) error

	workers errgroup.Group
	waiting []*queued
	weight  int

	// unmatched are the selectors that have matched on none of the converted pages.
	unmatched []string
	converted int
}

// A queued record belongs to its worker until done is closed.
type queued struct {
	record    crawler.Record
	weight    int
	done      chan struct{}
	converted bool
	unmatched []string
}

// newTextQueue returns a queue that hands its records to emit.
func newTextQueue(format content.Format, selectors *content.Selectors, emit func(crawler.Record) error) *textQueue {
	q := &textQueue{format: format, selectors: selectors, emit: emit}
	q.workers.SetLimit(runtime.GOMAXPROCS(0))
	return q
}

// Convert queues a page, whose text fields are made anew from its body.
func (q *textQueue) Convert(r crawler.Record) error {
	it, err := q.push(r)
	if err != nil {
		return err
	}
	q.workers.Go(func() error {
		q.convert(it)
		close(it.done)
		return nil
	})
	return q.emitFinished()
}

// Pass queues a record that stays as it is.
func (q *textQueue) Pass(r crawler.Record) error {
	if len(q.waiting) == 0 {
		return q.emit(r)
	}
	it, err := q.push(r)
	if err != nil {
		return err
	}
	close(it.done)
	return q.emitFinished()
}

// Drain hands on all that is queued.
func (q *textQueue) Drain() error { return q.shrinkTo(0) }

// Unmatched returns the selectors that matched on none of the pages that were converted and handed on.
func (q *textQueue) Unmatched() []string { return q.unmatched }

func (q *textQueue) push(r crawler.Record) (*queued, error) {
	it := &queued{record: r, weight: recordOverhead + len(r.Body) + len(r.DOM) + len(r.Text), done: make(chan struct{})}
	if err := q.shrinkTo(max(queueBudget-it.weight, 0)); err != nil {
		return nil, err
	}
	q.waiting = append(q.waiting, it)
	q.weight += it.weight
	return it, nil
}

func (q *textQueue) shrinkTo(weight int) error {
	for q.weight > weight {
		if err := q.emitFirst(); err != nil {
			return err
		}
	}
	return nil
}

func (q *textQueue) emitFinished() error {
	for len(q.waiting) > 0 {
		select {
		case <-q.waiting[0].done:
		default:
			return nil
		}
		if err := q.emitFirst(); err != nil {
			return err
		}
	}
	return nil
}

func (q *textQueue) emitFirst() error {
	it := q.waiting[0]
	<-it.done
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	q.weight -= it.weight
	if it.converted {
		q.NoteUnmatched(it.unmatched)
	}
	return q.emit(it.record)
}

// NoteUnmatched counts a page, which may have been converted elsewhere, on which these selectors matched nothing.
func (q *textQueue) NoteUnmatched(onPage []string) {
	if q.converted == 0 {
		q.unmatched = onPage
	} else {
		q.unmatched = slices.DeleteFunc(q.unmatched, func(selector string) bool { return !slices.Contains(onPage, selector) })
	}
	q.converted++
}

func (q *textQueue) convert(it *queued) {
	r := &it.record
	document, err := q.extract(*r)
	if err != nil {
		failText(r, err)
		return
	}
	r.Text, r.Description, r.Lang, r.Canonical = document.Text, document.Description, document.Lang, document.Canonical
	r.Hash, r.TextError = content.Hash(r.Text), ""
	it.converted, it.unmatched = true, document.Unmatched
}

func (q *textQueue) extract(r crawler.Record) (document content.Document, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("converting it caused a panic: %v", cause)
		}
	}()
	page := r.DOM
	if page == nil {
		page, _ = scan.Page(r.Header, r.Body)
	}
	return content.ExtractPage(page, r.URL, q.format, q.selectors)
}

// failText empties a record's text fields, and says why.
func failText(r *crawler.Record, why error) {
	r.Text, r.Hash, r.Description, r.Lang, r.Canonical = "", "", "", "", ""
	r.TextError = why.Error()
}
