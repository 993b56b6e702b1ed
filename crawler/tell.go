package crawler

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// emit counts a record and tells the callback, unless the run has failed.
func (l *loop) emit(ctx context.Context, record *Record, callback func(context.Context, Record) error) {
	l.count(record)
	if callback != nil && !l.deaf {
		l.heed(callback(ctx, *record))
	}
}

// heed acts on what one of the loop's callbacks returned. After an error none of them is called again.
func (l *loop) heed(err error) {
	if errors.Is(err, ErrStop) {
		l.stop(stopCause(StoppedByCaller))
	} else if err != nil {
		l.deaf = true
		l.fail(err)
	}
}

// recap tells of the records that stand. The open ones are told when they are replaced, or else at the end.
func (l *loop) recap(ctx context.Context) error {
	if err := l.tell(ctx, false, l.OnRecap); err != nil {
		return err
	}
	err := l.readQueues(ctx)
	if err == nil {
		l.report(ctx)
	}
	return err
}

func (l *loop) conclude(ctx context.Context) error {
	if err := l.tell(ctx, true, l.OnRecord); err != nil {
		return err
	}
	err := l.readQueues(ctx)
	l.next = nil
	l.report(ctx)
	return err
}

func (l *loop) tell(ctx context.Context, open bool, callback func(context.Context, Record) error) error {
	for raw, err := range l.Store.Records(ctx, frontier.Filter{OnlyOpen: open, Bodies: callback != nil}) {
		if err != nil {
			return err
		}
		if raw.Data == nil || raw.Open != open {
			continue
		}
		record, err := decodeRecord(raw)
		if err != nil {
			return err
		}
		l.emit(ctx, &record, callback)
	}
	return nil
}

func (l *loop) readQueues(ctx context.Context) error {
	l.totals.Queued, l.parked = 0, nil
	for queue, err := range l.Store.Queues(ctx) {
		if err != nil {
			return err
		}
		if l.totals.Queued += queue.Entries; queue.Host.Parked && len(l.parked) < maxListed {
			l.parked = append(l.parked, Wait{queue.Host.Name, queue.Host.Wake, queue.Host.Why})
		}
	}
	return nil
}

func (l *loop) report(ctx context.Context) {
	if l.reported = time.Now(); l.OnProgress == nil || l.deaf {
		return
	}
	progress := Progress{Totals: l.totals, Active: len(l.turns)}
	progress.Queued = max(progress.Queued, 0)
	if len(l.turns) == 0 && l.next != nil {
		progress.Waiting = &Wait{l.next.Name, l.next.Wake, cmp.Or(l.next.Why, "another process has it")}
	}
	l.heed(l.OnProgress(ctx, progress))
}

func (l *loop) noteStop() {
	if cause, ok := errors.AsType[stopCause](context.Cause(l.going)); ok && l.next != nil {
		l.stopped = Stopped(cause)
	}
}

func (r *run) log(ctx context.Context, record *Record) {
	if r.Logger.Enabled(ctx, slog.LevelDebug) {
		r.Logger.DebugContext(ctx, string(record.Outcome), "url", record.URL, "status", record.Status, "reason", record.Reason)
	}
}
