package crawler

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A loginGuard keeps a crawl with credentials from acting, and from losing pages when its login ends. It is safe for concurrent use.
// It plugs in before the rules, around the step that sends, and after the processors. Without credentials it changes next to nothing.
type loginGuard struct {
	downloader                    *downloader.Downloader
	credentials                   *login.Credentials
	followsActions, acceptsLosses bool
	// run tells this run from all others, each of which has a login of its own.
	run string

	mu    sync.Mutex
	hosts map[string]*watchedHost
}

func newLoginGuard(d *downloader.Downloader, followsActions, acceptsLosses bool) *loginGuard {
	return &loginGuard{
		downloader: d, credentials: d.Credentials, followsActions: followsActions, acceptsLosses: acceptsLosses,
		run: rand.Text(), hosts: map[string]*watchedHost{},
	}
}

func (g *loginGuard) skipsActions() bool { return g.credentials.IsPrivate() && !g.followsActions }

// screen is the step that ends the visits of requests that act, and of second-best entries.
func (g *loginGuard) screen(ctx context.Context, v *visit) error {
	if key, isSecondBest := strings.CutPrefix(v.entry.Key, secondBestPrefix); isSecondBest {
		if err := g.settleSecondBest(ctx, v, key); err != nil || v.ending != undecided {
			return err
		}
	}
	if !g.skipsActions() {
		return nil
	}
	// Whoever asks for a URL that acts also wants the redirects that do the rest.
	isUsers := (v.task.Seed || v.task.Added) && (v.task.Chain == nil || login.LinkActs(weburl.URL(v.task.From)) != "")
	if why := cmp.Or(login.MethodActs(v.task.LinkMethod), login.LinkActs(v.url)); why != "" && !isUsers {
		v.end(Skipped, describeAction(why))
		v.report.acts = true
	}
	return nil
}

func describeAction(why string) string { return "it may act in the user's name, since " + why }

// A URL has one entry, with the task of whoever found it first. So a link that would get less than another might has a
// second-best entry: one from another site, which goes without the login, and one with data-method, which is skipped.
// That waits until its host has nothing else to do, and gives way if the URL has an entry by then.

func asSecondBest(entry frontier.Entry) frontier.Entry {
	entry.Key, entry.Priority = secondBestPrefix+entry.Key, schedule.AtBack(0)
	return entry
}

func (g *loginGuard) settleSecondBest(ctx context.Context, v *visit, key string) error {
	if v.host.HasFound() {
		return errOthersFirst()
	}
	best, err := g.downloader.Store.Entry(ctx, v.entry.Host, key)
	switch {
	case err != nil:
		return err
	case best != nil:
		v.ending = removed
	case v.task.LinkMethod == "" || !g.skipsActions():
		own := v.entry
		own.Key, own.Priority, own.Previous = key, 0, nil
		v.task.LinkMethod = ""
		own.Data = stored.Encode(v.task)
		v.result.Found, v.ending = append(v.result.Found, own), removed
	}
	return nil
}

// errOthersFirst keeps an entry at the back of its queue while its lease has found others that go before it.
func errOthersFirst() error {
	return &schedule.Wait{Until: time.Now(), Why: "other URLs of the host go first"}
}

// conclude is the step after the processors. By coming last, it changes nothing of what a refresh makes of the visit.
func (g *loginGuard) conclude(_ context.Context, v *visit) error {
	if !g.credentials.IsPrivate() {
		return nil
	}
	if r := &v.Record; r.Outcome == Failed && httpstatus.IsRefusal(r.Status) && !g.credentials.AreSpent(v.url, v.cause()) {
		r.Reason += "; it was asked without the login, which goes only to a seed's site, and only from that site's own pages"
	}
	// The next run may have a better login, or follow actions.
	v.NeedsRetry = v.NeedsRetry || v.report.acts || v.report.isRefused || v.mayBeRefused
	if v.Record.Outcome == Redirect {
		return nil // Its chain finds its way by the keys.
	}
	cause := v.causeOfNext()
	for i, entry := range v.result.Found {
		if u := weburl.URL(entry.URL); isURLKey(entry.Key) && g.credentials.Covers(u) && !g.credentials.AreSpent(u, cause) {
			v.result.Found[i] = asSecondBest(entry)
		}
	}
	return nil
}

// cause returns the page that led to the entry.
func (v *visit) cause() login.Cause {
	switch {
	case v.isTyped():
		return login.User
	case v.task.Cause != "":
		return login.Cause(v.task.Cause)
	}
	return login.CauseAt(weburl.URL(cmp.Or(v.task.From, string(v.url))))
}

// causeOfNext returns the cause of what the visit leads to. Only a page is one, and anything else passes its own on.
func (v *visit) causeOfNext() login.Cause {
	if v.isTyped() || v.kind.isPage && v.Record.Outcome == Fetched {
		return login.CauseAt(v.url)
	}
	return v.cause()
}

// nextTask returns a task as one that the visit has led to.
func (v *visit) nextTask(task stored.Task) stored.Task {
	task.From, task.Cause = v.address(), ""
	if cause := v.causeOfNext(); cause != login.CauseAt(v.url) {
		task.Cause = string(cause)
	}
	return task
}
