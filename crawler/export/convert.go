package export

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/mannerbot/mannerbot/crawler"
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
	emit func(crawler.Record) error

	workers errgroup.Group
	waiting []*queued
	weight  int
}

// A queued record belongs to its worker until done is closed.
type queued struct {
	record crawler.Record
	weight int
	done   chan struct{}
}

// newTextQueue returns a queue that hands its records to emit.
func newTextQueue(emit func(crawler.Record) error) *textQueue {
	q := &textQueue{emit: emit}
	q.workers.SetLimit(runtime.GOMAXPROCS(0))
	return q
}

// Convert queues a record, to which convert adds what it makes of its body.
func (q *textQueue) Convert(r crawler.Record, convert func(*crawler.Record)) error {
	it, err := q.push(r)
	if err != nil {
		return err
	}
	q.workers.Go(func() error {
		convert(&it.record)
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
	return q.emit(it.record)
}
