package crawler

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const maxRedirects = 10

// redirected queues a redirect's target, which is then judged and paced like any other URL.
func (v *visit) redirected(ctx context.Context, reply reply) error {
	target, err := v.url.Location(reply.header)
	if err != nil {
		return v.finishAs(ctx, Failed, fmt.Sprintf("the redirect has no usable Location: %s", err))
	}
	permanent := reply.status == http.StatusMovedPermanently || reply.status == http.StatusPermanentRedirect
	next := v.task
	next.From, next.Attempt = v.entry.URL, stored.Attempt{}
	next.Chain = append(slices.Clip(next.Chain), v.entry.Key)
	next.Cookie = next.Cookie || reply.header["Set-Cookie"] != nil
	if next.Kind == stored.Guess {
		// Sites send unknown paths to an ordinary page as often as to their real sitemap. The content will tell.
		next.Kind = stored.Page
	}
	entry := v.run.entry(target, v.entry.Depth, nil)
	entry.Priority = unshelved(v.entry.Priority)
	v.record.Location = entry.URL

	if v.task.Seed && !v.run.scope.hasHost(target.Host()) && (permanent || weburl.Domain(target.Host()) == weburl.Domain(v.url.Host())) {
		v.run.scope.add(target.Host())
		v.job = append(v.job, stored.Encode(stored.Job{Moved: []string{target.Host()}}))
	}
	// A redirect that only adds a session id or respells an escape leads to the same key, but is no loop.
	key := pageKey(entry)
	returns := count(next.Chain, key)
	respelt := key == v.entry.Key && target != v.url
	switch {
	case returns > 1 || returns == 1 && !next.Cookie && !respelt:
		return v.finishAs(ctx, Failed, "the redirects form a loop")
	case len(next.Chain) > maxRedirects:
		return v.finishAs(ctx, Failed, fmt.Sprintf("there are more than %d redirects in a row", maxRedirects))
	case !v.mayRedirectTo(target):
		return v.finishAs(ctx, Redirect, "it redirects to "+entry.URL+", which is out of scope")
	case v.run.readsUnasked(target):
		return v.finishAs(ctx, Redirect, "it redirects to "+entry.URL+", which is no page")
	case key == v.entry.Key:
		next.From, next.Attempt = v.task.From, stored.Attempt{Return: true, URL: entry.URL}
		v.task = next
		v.requeue()
		return nil
	case returns == 1:
		if next.Attempt.Return = true; next.Seed {
			next.From = ""
		}
		entry.Key, entry.Data = key, stored.Encode(next)
		v.again = append(v.again, entry)
	default:
		entry.Data = stored.Encode(next)
		v.found = append(v.found, entry)
		// The chain may yet come back here with a cookie, and then this record gives way.
		v.open = !permanent || next.Cookie
	}
	return v.finishAs(ctx, Redirect, "")
}

func (v *visit) mayRedirectTo(target weburl.URL) bool {
	switch {
	case v.task.Kind == stored.Sitemap || v.task.Added:
		return true
	case v.task.Seed:
		return v.run.scope.hasHost(target.Host())
	}
	return v.run.scope.has(target)
}

func count(keys []string, key string) (n int) {
	for _, k := range keys {
		if k == key {
			n++
		}
	}
	return n
}
