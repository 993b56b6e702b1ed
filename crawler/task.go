package crawler

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// An ending is what becomes of an entry.
type ending int

const (
	undecided ending = iota
	// recorded takes it off its queue with a new record, and replayed with the one that it had.
	recorded
	replayed
	// removed takes it off its queue without a record.
	removed
	// requeued leaves it queued with a new task or priority, and waiting leaves it as it is.
	requeued
	waiting
)

// A visit holds what the steps have learnt of one entry. One goroutine owns it.
type visit struct {
	// Visit is what will be stored.
	process.Visit
	host  *schedule.Host
	entry frontier.Entry
	task  stored.Task
	kind  *kind
	url   weburl.URL
	// earlier is what the last visit left. It is nil if there was none, or until loadEarlier.
	earlier          *process.Visit
	hasLoadedEarlier bool

	agent *gate.Identity
	rules *robots.Rules
	// header is sent with this visit's request, and never stored.
	header http.Header

	// sent is set if the request may have reached the server, and reply once that has answered.
	// isMarked is set if the store has the request as sent.
	sent, isMarked, isConditional bool
	reply                         stored.Reply
	// mayBeRefused is set if another login might get a better reply.
	mayBeRefused bool
	// isRead is set if the reply is a 2xx that has been read. html is set if that is a web page.
	isRead bool
	html   *htmlPage
	// base is what relative links are resolved against.
	base weburl.URL
	// folder is the part of the scope that this visit adds, and linkTask the data of its links' entries.
	folder   weburl.URL
	linkTask []byte

	ending ending
	// endsLease is set if the host's other entries should be left for a later lease.
	endsLease bool
	// pass is what processors see.
	pass process.Pass
	// result gathers all that the visit has led to, and report what the notifier hears once that is committed.
	result result
	report report

	// These are given back when the visit ends.
	space        *workspace
	share        budget.Share
	download     *download
	reservesPage bool
}

// A result is what a visit or a new run gives the store.
type result struct {
	schedule.Result
	// merges are the keys that it has queued merges for.
	merges []string
}

// A workspace holds the buffers that one visit after another uses.
type workspace struct {
	body, link []byte
	document   scan.Document
	hashes     []uint64
	unseen     []scan.Link
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newVisit(host *schedule.Host, entry frontier.Entry, bodies *budget.Bodies) (*visit, error) {
	v := &visit{host: host, entry: entry, share: budget.Share{Budget: bodies}}
	if err := v.task.Decode(entry.Data); err != nil {
		return nil, err
	}
	v.kind = kinds[v.task.Kind]
	if v.kind == nil {
		return nil, fmt.Errorf("the state has %s as an entry of the unknown kind %q: use a newer mannerbot", entry.URL, v.task.Kind)
	}
	v.url = weburl.URL(cmp.Or(v.task.Attempt.URL, entry.URL))
	v.base = v.url
	v.space = workspaces.Get().(*workspace)
	return v, nil
}

func (v *visit) release() {
	v.share.Release()
	v.download.discard()
	if v.html != nil {
		v.html.treeLoan.Release()
	}
	if cap(v.reply.Body) > cap(v.space.body) && cap(v.reply.Body) <= 2*budget.Small {
		v.space.body = v.reply.Body
	}
	if len(v.reply.Body) <= budget.Medium {
		clear(v.space.unseen) // They point into the page.
		workspaces.Put(v.space)
	}
}

func hasFinalRecord(entry *frontier.Entry) bool { return entry.Previous != nil && !entry.Previous.Open }

// isSettled reports whether the entry is not to be requested again: it has a final record, or was sent and cannot be repeated.
func (v *visit) isSettled() bool {
	if previous := v.entry.Previous; previous != nil && !v.isRepeatable() {
		return !previous.Retry
	}
	if v.task.Attempt.Revisit {
		return false
	}
	// Redirects may lead back more than once. The first page that it brings stands.
	return hasFinalRecord(&v.entry) && (!v.task.Attempt.Return || v.entry.Previous.Outcome == string(Fetched))
}

// isExempt reports whether a bot asked for the URL, which frees it from the scope.
func (v *visit) isExempt() bool { return v.task.Added }

// isTyped reports whether the user named the entry's very URL.
func (v *visit) isTyped() bool { return v.task.Seed && v.task.Chain == nil }

func (v *visit) method() string {
	if v.task.Request == nil {
		return http.MethodGet
	}
	return cmp.Or(v.task.Request.Method, http.MethodGet)
}

// isRepeatable reports whether the request is idempotent.
func (v *visit) isRepeatable() bool {
	switch v.method() {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPut, http.MethodDelete:
		return true
	}
	return false
}

// address is the URL as records show it.
func (v *visit) address() string { return v.entry.URL + v.task.Route }

// end gives the visit its outcome.
func (v *visit) end(outcome Outcome, reason string) {
	v.ending, v.Record.Outcome, v.Record.Reason = recorded, outcome, reason
}

// failForNow ends the visit with a failure that the next run tries again. Nothing that was read of the reply is kept.
func (v *visit) failForNow(reason string) {
	read := v.Record
	v.Record = Record{Status: read.Status, Rule: read.Rule, Line: read.Line, Time: read.Time, Seconds: read.Seconds}
	if !v.isRead {
		v.Record.Header = read.Header
	}
	v.isRead, v.Facts = false, process.Facts{}
	v.NeedsRetry = !v.sent || v.isRepeatable()
	v.end(Failed, reason)
}
