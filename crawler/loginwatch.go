package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// This file tells a login that has ended from a page that is closed to this user.
//
// A refused entry is held: it goes to the back of its queue with the answer that it got. After a series of those, or when
// the host has nothing else to do, pages that were read are asked for again. If one is refused, the host is parked.
// If not, the held entries go on with their answers.

// maxWitnessBytes is enough of a page to tell whether it asks for a login.
const maxWitnessBytes = 512 << 10

// A watchedHost is what this run knows of the login on one host.
type watchedHost struct {
	// mu is held through a check.
	mu sync.Mutex
	login.History
	// ended is why the login is taken to have ended, or empty.
	ended string
	// lastRedirect is the target of the latest temporary redirect.
	lastRedirect weburl.URL
}

func loginNote(host string) string { return "login " + host }

// hostOf returns the entry's host, locked. It is nil if the login has no bearing on the entry.
func (g *loginGuard) hostOf(ctx context.Context, v *visit) (*watchedHost, error) {
	isWatched := v.kind.read != nil && v.task.Kind != stored.Guess && v.method() == http.MethodGet
	if !isWatched || !g.credentials.AreSpent(v.url, v.cause()) {
		return nil, nil
	}
	g.mu.Lock()
	h := g.hosts[v.entry.Host]
	isNew := h == nil
	if isNew {
		h = &watchedHost{}
		h.mu.Lock()
		g.hosts[v.entry.Host] = h
	}
	g.mu.Unlock()
	if !isNew {
		h.mu.Lock()
		return h, nil
	}
	note, err := g.downloader.Store.Note(ctx, loginNote(v.entry.Host))
	if err := cmp.Or(err, stored.Decode(note, &h.Earlier)); err != nil {
		h.mu.Unlock()
		return nil, err
	}
	return h, nil
}

// watching returns the step that sends, with what must be done before and after it.
func (g *loginGuard) watching(send step) step {
	if !g.credentials.IsPrivate() {
		return send
	}
	return func(ctx context.Context, v *visit) error {
		if err := g.beforeSending(ctx, v); err != nil || v.Record.Status != 0 {
			return err
		}
		if err := send(ctx, v); err != nil || v.ending != undecided {
			return err
		}
		return g.afterSending(ctx, v)
	}
}

// beforeSending makes the check that is due. It gives a held entry its answer back, unless that must be requested again.
func (g *loginGuard) beforeSending(ctx context.Context, v *visit) error {
	h, err := g.hostOf(ctx, v)
	if h == nil {
		return err
	}
	defer h.mu.Unlock()
	held, refused := v.task.Attempt.Held, login.Moment(0)
	if held != nil && held.Run == g.run {
		refused = login.Moment(held.Moment)
	} else {
		held, v.task.Attempt.Held = nil, nil
	}
	isUnchecked := held != nil && !h.HasPassedSince(refused)
	switch {
	case h.ended != "":
	case isUnchecked && v.host.HasFound():
		return errOthersFirst()
	case isUnchecked && !h.IsIsolated(refused), h.IsCheckDue():
		if err := g.check(ctx, h); err != nil {
			return err
		}
	}
	if h.ended != "" {
		return &schedule.Wait{Until: time.Now().Add(schedule.ParkedRetry), Why: h.ended, Parks: true, WholeHost: true}
	}
	if held != nil && held.Status/100 != 2 && !h.IsRenewedSince(refused) {
		v.sent, v.report.isRefused, v.mayBeRefused = true, held.IsSure, true
		v.Record.Status, v.Record.Time = held.Status, held.Time
		v.reply.Header = http.Header{}
		if held.Location != "" {
			v.reply.Header.Set("Location", held.Location)
		}
	}
	return nil
}

func (g *loginGuard) afterSending(ctx context.Context, v *visit) error {
	status := v.Record.Status
	h, err := g.hostOf(ctx, v)
	if h == nil {
		return err
	}
	defer h.mu.Unlock()
	refusal := login.RefusalIn(v.url, status, v.reply.Header, v.reply.Body)
	if target, err := v.url.Location(v.reply.Header); err == nil && refusal.Why == "" && status/100 == 3 && !isPermanent(status) {
		// A login whose address does not say so is known by the pages that all lead to it.
		if v.mayBeRefused = h.HasWitnesses(); target == h.lastRedirect {
			refusal.Why = "redirects to " + string(target)
		}
		h.lastRedirect = target
	}
	hasNextAgent := httpstatus.IsRefusal(status) && v.task.Agent == 0 && len(v.task.Attempt.Refused)+1 < len(g.downloader.Agents)
	switch {
	case hasNextAgent:
	case refusal.Why != "":
		g.refuse(v, h, refusal)
	case v.task.Kind == stored.Page && (status == http.StatusOK || status == http.StatusNotModified):
		h.Read(g.witnessOf(v))
		if v.result.Notes == nil {
			v.result.Notes = map[string][]byte{}
		}
		v.result.Notes[loginNote(v.entry.Host)] = stored.Encode(h.Storable())
	}
	return nil
}

func (g *loginGuard) witnessOf(v *visit) login.Witness {
	witness := login.Witness{URL: v.url, Agent: slices.Index(g.downloader.Agents, v.agent)}
	if request := v.task.Request; request != nil {
		witness.Header = http.Header{}
		maps.Copy(witness.Header, overlay(request.Header, v.header))
	}
	return witness
}

// refuse holds an entry, unless nothing is left to learn of its refusal.
func (g *loginGuard) refuse(v *visit, h *watchedHost, refusal login.Refusal) {
	canTell := h.HasWitnesses() || v.task.Seed && refusal.IsSure
	if canTell && !g.acceptsLosses && v.task.Attempt.Held == nil {
		if moment, mustWait := h.Refuse(g.witnessOf(v)); mustWait {
			v.task.Attempt.Held = &stored.Held{
				Run: g.run, Moment: int(moment), Time: v.Record.Time,
				Status: v.Record.Status, Location: v.reply.Header.Get("Location"), IsSure: refusal.IsSure,
			}
			v.sendToBack()
			return
		}
	}
	v.report.isRefused, v.mayBeRefused = refusal.IsSure, true
}

// noteCalls takes in a call that a page's scripts have made with the login, or else the refusal that kept the page from being drawn.
func (g *loginGuard) noteCalls(ctx context.Context, v *visit, call *login.Witness, refusal login.Refusal) error {
	h, err := g.hostOf(ctx, v)
	if h == nil {
		return err
	}
	defer h.mu.Unlock()
	if refusal.Why != "" {
		h.Unread(v.url)
		// Without a witness there is nothing to ask: the page itself is served to anyone.
		g.refuse(v, h, login.Refusal{Why: refusal.Why, IsSure: h.HasWitnesses()})
	} else if call != nil {
		call.Agent = slices.Index(g.downloader.Agents, v.agent)
		h.Read(*call)
	}
	return nil
}

// check asks for the host's witnesses again, and notes in h what that shows.
func (g *loginGuard) check(parent context.Context, h *watchedHost) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	defer context.AfterFunc(g.downloader.Going, cancel)()

	witnesses, verdict := h.Witnesses(), "the login has ended: %s was read before, and now %s"
	if witnesses == nil {
		// Only the refused page itself can show a way in, if its redirects lead back to it.
		witnesses, verdict = []login.Witness{h.LastRefused}, "the login does not work: no page could be read, and %s %s"
	}
	var fault error
	hasAnswer, isRenewed := false, false
	for _, witness := range witnesses {
		why, hasLeft, err := g.ask(ctx, witness)
		switch {
		case ctx.Err() != nil, errors.Is(err, schedule.ErrHostBusy):
			return cmp.Or[error](parent.Err(), &schedule.Wait{Until: time.Now(), Why: "the login is yet to be checked", WholeHost: true})
		case err != nil:
			fault = err
		case why != "":
			h.ended = fmt.Sprintf(verdict, witness, why)
			return nil
		default:
			hasAnswer, isRenewed = true, isRenewed || hasLeft
		}
	}
	if !hasAnswer {
		h.ended = "pages are refused, and whether the login has ended cannot be told: " + fault.Error()
		return nil
	}
	h.Pass(isRenewed)
	return nil
}

// ask returns why a witness is refused, or "". It follows the redirects of the same site, which may renew the login and lead back.
func (g *loginGuard) ask(ctx context.Context, witness login.Witness) (why string, hasLeft bool, err error) {
	d, target := g.downloader, witness.URL
	for hops := range maxRedirects {
		exchange, err := d.SendAside(ctx, &downloader.Request{
			Method: http.MethodGet, URL: target, Header: witness.Header, Cause: login.CauseAt(witness.URL),
			Agent: d.Agents[min(max(witness.Agent, 0), len(d.Agents)-1)], BodyPolicy: gate.BodyPolicy{Limit: maxWitnessBytes, Truncate: true},
		})
		switch {
		case errors.Is(err, gate.ErrBlocked):
			return why, false, nil
		case err != nil:
			return "", false, err
		case pace.IsFault(exchange.Response.StatusCode):
			return "", false, errors.New(describeStatus(exchange.Response.StatusCode))
		}
		status, header := exchange.Response.StatusCode, exchange.Response.Header
		refusal := login.RefusalIn(target, status, header, exchange.Content)
		if target == witness.URL && status/100 != 3 {
			return refusal.Why, hops > 0, nil
		}
		next, _ := target.Location(header) // Without one it is empty.
		why = cmp.Or(why, refusal.Why)
		if hops == 0 && !isPermanent(status) {
			why = cmp.Or(why, "redirects elsewhere")
		}
		if status/100 != 3 || next == "" || !d.Credentials.AreSpent(next, login.CauseAt(witness.URL)) || login.LinkActs(next) != "" {
			break
		}
		target = next
	}
	return why, false, nil
}

// ended returns the hosts on which the login has ended, in order.
func (g *loginGuard) ended() (hosts []string) {
	for _, name := range slices.Sorted(maps.Keys(g.hosts)) {
		if g.hosts[name].ended != "" && len(hosts) < maxListed {
			hosts = append(hosts, name)
		}
	}
	return hosts
}
