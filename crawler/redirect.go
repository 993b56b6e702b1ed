package crawler

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const maxRedirects = 10

// A redirector queues the targets of redirects. It is safe for concurrent use.
type redirector struct {
	store frontier.Store
	keys  *keys
	scope *scope
	links *linker
	// botAllows reports whether the collector, if there is one, would request a URL.
	botAllows func(weburl.URL) bool
	// started is when the run began, and with it the cookies.
	started time.Time
	cookies cookieRedirects
}

// followRedirect queues a redirect's target, which is then judged and paced like any other URL.
func (r *redirector) followRedirect(ctx context.Context, v *visit) error {
	target, err := v.url.Location(v.reply.Header)
	if err != nil {
		v.end(Failed, fmt.Sprintf("the redirect has no usable Location: %s", err))
		return nil //nolint:nilerr // It is the URL's outcome.
	}
	next := r.taskAfterRedirect(v, target)
	entry := r.keys.entryFor(target, v.entry.Depth, next)
	entry.Priority = schedule.AtFront(v.entry.Priority)
	v.Record.Location = entry.URL
	hasMoved := r.noteMove(v, target)

	key := pageKey(entry)
	if next.Cookie {
		v.result.Again = append(v.result.Again, r.cookies.leave(next.Chain, key)...)
	}
	returns := count(next.Chain, key)
	// A redirect that only adds a session id or respells an escape leads to the same key, but is no loop.
	isRespelt := key == v.entry.Key && target != v.url
	switch {
	case returns > 1 || returns == 1 && !next.Cookie && !isRespelt:
		v.end(Failed, "the redirects form a loop")
	case len(next.Chain) > maxRedirects:
		v.end(Failed, fmt.Sprintf("there are more than %d redirects in a row", maxRedirects))
	case !hasMoved && !r.mayRedirectTo(v, target):
		v.end(Redirect, "it redirects to "+entry.URL+", which is out of scope")
	case r.links.readsUnasked(target):
		v.end(Redirect, "it redirects to "+entry.URL+", which is no page")
	case key == v.entry.Key:
		next.From, next.Attempt = v.task.From, stored.Attempt{Return: true, URL: string(target[:min(len(target), weburl.MaxLength+1)])}
		v.task, v.ending = next, requeued
	case returns == 1:
		v.returnTo(entry, next)
	default:
		return r.queueTarget(ctx, v, entry, next)
	}
	return nil
}

// queueTarget queues a URL that is new to its chain.
func (r *redirector) queueTarget(ctx context.Context, v *visit, entry frontier.Entry, next stored.Task) error {
	// The chain may yet come back here with a cookie, and then this record gives way.
	v.IsProvisional = !isPermanent(v.Record.Status) || next.Cookie
	v.end(Redirect, "")
	if !v.IsProvisional || !isPlainGet(next.Request) {
		r.keys.enqueue(&v.result, entry, next)
		return nil
	}
	isShared, mayHelp := r.cookies.enter(pageKey(entry), v)
	if isShared {
		// Its cookie may spare the pages behind it the same way.
		entry.Priority = min(entry.Priority+1, schedule.MaxPriority)
	}
	r.keys.enqueue(&v.result, entry, next)
	return r.retryKnown(ctx, v, entry, next, mayHelp)
}

func (r *redirector) taskAfterRedirect(v *visit, target weburl.URL) stored.Task {
	next := v.task
	next.From, next.Attempt = v.address(), stored.Attempt{}
	next.Cause = string(v.causeOfNext())
	next.Chain = append(slices.Clip(next.Chain), v.entry.Key)
	next.Cookie = next.Cookie || v.reply.Header["Set-Cookie"] != nil
	if next.Kind == stored.Guess && r.scope.hasHost(target.Host()) {
		// Sites send unknown paths to an ordinary page as often as to their real sitemap. The content will tell.
		next.Kind = stored.Page
	}
	if v.isSitemapSeed() && !r.scope.hasHost(target.Host()) {
		next.Kind = stored.Sitemap
	}
	if next.Request == nil {
		return next
	}
	next.Request = new(*next.Request)
	keepsMethod := v.Record.Status == http.StatusTemporaryRedirect || v.Record.Status == http.StatusPermanentRedirect
	if !keepsMethod && v.method() != http.MethodHead {
		next.Request.Method, next.Request.Body = "", nil
		next.Request.Header = next.Request.Header.Clone()
		next.Request.Header.Del("Content-Type")
	}
	if !isSameOrSecured(v.url, target) {
		// A header may be a secret of the first site.
		next.Request.Header = http.Header{"Content-Type": next.Request.Header["Content-Type"]}
	}
	return next
}

func isSameOrSecured(from, to weburl.URL) bool {
	return to.Origin() == from.Origin() || to.Origin() == from.HTTPSOrigin()
}

// noteMove reports whether a seed has moved to another host, which then comes into scope with the commit.
func (r *redirector) noteMove(v *visit, target weburl.URL) bool {
	isSameDomain := weburl.Domain(target.Host()) == weburl.Domain(v.url.Host())
	if !v.task.Seed || r.scope.hasHost(target.Host()) || !isPermanent(v.Record.Status) && !isSameDomain || !r.botAllows(target) {
		return false
	}
	v.result.Job = append(v.result.Job, stored.Encode(stored.Job{Moved: []string{target.Host()}}))
	return true
}

func (r *redirector) mayRedirectTo(v *visit, target weburl.URL) bool {
	switch {
	case !v.kind.scoped:
		return true
	case v.isExempt() || v.isSitemapSeed():
		return r.botAllows(target)
	case v.task.Seed:
		return r.scope.hasHost(target.Host()) && r.botAllows(target)
	}
	return r.scope.has(target)
}

// hasFollowed reports whether the visit is a redirect whose target was queued.
func (r *redirector) hasFollowed(v *visit) bool {
	target := weburl.URL(v.Record.Location)
	return v.Record.Outcome == Redirect && r.mayRedirectTo(v, target) && !r.links.readsUnasked(target)
}

// returnTo has an earlier URL of the chain requested once more, now that there is a cookie.
func (v *visit) returnTo(entry frontier.Entry, next stored.Task) {
	next.Attempt.Return = true
	if next.Seed {
		next.From = ""
	}
	entry.Key, entry.Data = pageKey(entry), stored.Encode(next)
	v.result.Again = append(v.result.Again, entry)
	v.end(Redirect, "")
}

func count(keys []string, key string) (n int) {
	for _, k := range keys {
		if k == key {
			n++
		}
	}
	return n
}
