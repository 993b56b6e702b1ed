package crawler

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// Some sites redirect a page to a URL that sets a cookie and leads back. A URL has only one entry,
// and so only one chain of redirects. This file helps the other pages that are sent to the same URL.

const (
	keptTargets = 1024
	maxWaiting  = 256
)

// cookieRedirects has the latest targets of temporary redirects, by key. Like the cookies, it is this process's alone.
// The zero value works, and is safe for concurrent use.
type cookieRedirects struct {
	mu     sync.Mutex
	recent *simplelru.LRU[string, *redirectTarget]
}

type redirectTarget struct {
	// waiting are the pages that were sent here, each as the entry that requests it once more.
	waiting []frontier.Entry
	// setsCookie is set once it has redirected with a cookie, and isSpent if it was asked again and has not led back since.
	setsCookie, isSpent bool
}

// at returns a key's target. The caller holds mu.
func (t *cookieRedirects) at(key string) *redirectTarget {
	if t.recent == nil {
		t.recent, _ = simplelru.NewLRU[string, *redirectTarget](keptTargets, nil) // The size is valid.
	}
	d, ok := t.recent.Get(key)
	if !ok {
		d = &redirectTarget{}
		t.recent.Add(key, d)
	}
	return d
}

// enter notes that a page was sent to a key. It reports whether others were too, and whether the key is worth another request.
func (t *cookieRedirects) enter(key string, v *visit) (isShared, mayHelp bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := t.at(key)
	isShared, mayHelp = len(d.waiting) > 0, d.setsCookie && !d.isSpent
	d.isSpent = d.isSpent || mayHelp
	// A page gets one more request at most.
	if !v.task.Attempt.Return && len(d.waiting) < maxWaiting {
		d.waiting = append(d.waiting, onceMore(v.entry, v.task))
	}
	return isShared, mayHelp
}

// leave notes that a chain goes on to a key with a cookie. If that leads back, it returns the other pages that were sent its way.
func (t *cookieRedirects) leave(chain []string, key string) (others []frontier.Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	isTarget := func(entry frontier.Entry) bool { return entry.Key == key }
	// way is the part of the chain that comes after the page to which it leads back.
	var way []string
	for i, passed := range chain {
		d := t.at(passed)
		d.setsCookie = true
		if way == nil && (i > 0 && chain[i-1] == key || slices.ContainsFunc(d.waiting, isTarget)) {
			way = slices.Clip(chain[i:])
		}
	}
	for i := 0; i < len(way); i++ {
		d := t.at(way[i])
		others = append(others, d.waiting...)
		for _, entry := range d.waiting {
			// What was sent here may itself be only a step on another page's way.
			if step, ok := t.recent.Peek(entry.Key); ok && step.waiting != nil {
				way = append(way, entry.Key)
			}
		}
		d.waiting, d.isSpent = nil, false
	}
	return slices.DeleteFunc(others, func(entry frontier.Entry) bool { return isTarget(entry) || slices.Contains(way, entry.Key) })
}

// onceMore returns the entry with a task that is requested whatever its record says.
func onceMore(entry frontier.Entry, task stored.Task) frontier.Entry {
	task.Attempt = stored.Attempt{Return: true}
	entry.Data, entry.Previous = stored.Encode(task), nil
	return entry
}

// retryKnown lets a chain go on through a URL that the crawl has met on another way, if that was a redirect too and may
// answer differently now: this chain has set a cookie, or that URL sets one, or its cookie was lost with an earlier run.
func (r *redirector) retryKnown(ctx context.Context, v *visit, entry frontier.Entry, next stored.Task, setsCookie bool) error {
	known, err := r.store.Entry(ctx, entry.Host, pageKey(entry))
	if err != nil || known == nil {
		return err
	}
	var last Record
	var task stored.Task
	if known.Previous != nil {
		err = stored.Decode(known.Previous.Data, &last)
	}
	if err := cmp.Or(err, stored.Decode(known.Data, &task)); err != nil {
		return err
	}
	// One without a record may have been visited a moment ago, and not be committed yet.
	mayBeRedirect := known.Previous == nil || last.Outcome == Redirect
	isOpen := !hasFinalRecord(known)
	isFromEarlierRun := last.Outcome == Redirect && last.Time.Before(r.started.Truncate(time.Millisecond))
	task.Chain, task.Cookie = next.Chain, next.Cookie
	switch {
	case setsCookie && mayBeRedirect, isFromEarlierRun && (isOpen || !isPermanent(last.Status)):
		v.result.Again = append(v.result.Again, onceMore(*known, task))
	case next.Cookie && mayBeRedirect && isOpen:
		known.Data, known.Previous = stored.Encode(task), nil
		v.result.Again = append(v.result.Again, *known)
	}
	return nil
}

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}
