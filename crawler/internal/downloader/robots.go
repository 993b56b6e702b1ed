package downloader

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// parseFactor is about how many times its size a robots.txt takes while it is read from the store and parsed.
const parseFactor = 16

// NoRules is the error for an origin whose robots.txt or licence cannot be read. It unwraps to the wait for the next try.
type NoRules struct {
	Fault string
	// Lasting is set if waiting will not bring the origin back.
	Lasting      bool
	isNoSuchHost bool
	wait         *schedule.Wait
}

// Cause returns an error of the fault's type, as far as a note remembers that.
func (n *NoRules) Cause() error {
	if n.isNoSuchHost {
		return &net.DNSError{IsNotFound: true}
	}
	return n
}

func (n *NoRules) Error() string { return n.wait.Why }
func (n *NoRules) Unwrap() error { return n.wait }

// A rulesQuery asks for an agent's rules on an origin of the host.
type rulesQuery struct {
	host   *schedule.Host
	agent  *gate.Identity
	origin string
	typed  bool
	cause  login.Cause
	// hopAway deals with a download that has been redirected to another host.
	hopAway func(ctx context.Context, q *rulesQuery, note *stored.Robots) error
	// started is as in a Request.
	started func()
}

// Rules returns the rules for a request to the worker's own host. It may return a [*schedule.Wait] or a [*NoRules].
func (d *Downloader) Rules(ctx context.Context, host *schedule.Host, r *Request) (*robots.Rules, error) {
	q := &rulesQuery{host: host, agent: r.Agent, origin: r.URL.Origin(), typed: r.Typed, cause: r.Cause, hopAway: d.delegateHop}
	rules, err := d.rulesFor(ctx, q)
	if err != nil || !d.ReadsUsageFiles || rules.LackedUsageFile() == "" {
		return rules, err
	}
	return d.withUsageFiles(ctx, q)
}

// rulesFor returns the rules from the cache, else from the store, else from the site as far as its pace allows.
func (d *Downloader) rulesFor(ctx context.Context, q *rulesQuery) (rules *robots.Rules, err error) {
	rules = d.rules.Get(q.agent.Agent.Name, q.origin, time.Now())
	if rules == nil {
		rules, err = d.readRules(ctx, q)
		if err != nil {
			return nil, err
		}
	}
	d.applyRules(q, rules)
	return rules, nil
}

// applyRules takes in what a robots.txt asks for and points to. Doing so again changes nothing.
func (d *Downloader) applyRules(q *rulesQuery, rules *robots.Rules) {
	if q.host.Robots.Applied.Load() == rules {
		return
	}
	q.host.Pace.Ask(stored.RobotsKey(q.agent.Agent.Name, q.origin), rules.Delay())
	q.host.SavePace()
	if found := d.Discover(q.origin, rules); found != nil {
		q.host.Add(&schedule.Result{Found: found})
	}
	q.host.Robots.Applied.Store(rules)
}

func (d *Downloader) readRules(ctx context.Context, q *rulesQuery) (*robots.Rules, error) {
	if err := q.host.Robots.Lock.Acquire(ctx); err != nil {
		return nil, err
	}
	defer q.host.Robots.Lock.Release()
	_, note, err := d.bindingNote(ctx, q)
	if err != nil {
		return nil, err
	}
	if note.Copy == nil {
		why := "nothing may be fetched while " + q.origin + "/robots.txt cannot be read: " + note.Fault
		return nil, &NoRules{note.Fault, note.Lasting, note.NoSuchHost, &schedule.Wait{Until: note.Retry, Parks: note.GaveUp(), Why: why}}
	}
	loan, err := d.parsing.Take(ctx, parseFactor*int64(len(note.Copy.Body)))
	if err != nil {
		return nil, err
	}
	defer loan.Release()
	return d.rules.Put(q.agent.Agent, q.origin, note.Copy), nil
}

// bindingNote returns the note that binds the query's agent, with the query of the agent that it was served to.
// An agent that is refused robots.txt obeys the file that another gets: a firewall must not open what the site forbids.
func (d *Downloader) bindingNote(ctx context.Context, q *rulesQuery) (*rulesQuery, *stored.Robots, error) {
	own, err := d.downloadRules(ctx, q)
	if err != nil || own.Copy == nil || !httpstatus.IsRefusal(own.Copy.Status) {
		return q, own, err
	}
	for _, agent := range d.Agents {
		other := *q
		other.agent = agent
		note, err := d.downloadRules(ctx, &other)
		if err != nil || note.Copy != nil && note.Copy.Status/100 == 2 {
			return &other, note, err
		}
	}
	return q, own, nil
}

// downloadRules returns the agent's note, once no request for it is due.
func (d *Downloader) downloadRules(ctx context.Context, q *rulesQuery) (*stored.Robots, error) {
	note, err := d.noteFor(ctx, q.host, q.agent, q.origin)
	if err != nil {
		return nil, err
	}
	for note.Due(time.Now()) {
		if d.QueueOf(weburl.URL(note.URL())) == q.host.Name() {
			err = d.requestRobots(ctx, q, note)
		} else {
			err = q.hopAway(ctx, q, note)
		}
		if err != nil {
			return nil, err
		}
		q.host.Add(savingNote(q.agent, note))
	}
	return note, nil
}

// noteFor returns the lease's own copy of a note, which is ahead of the store's until the lease's results are committed.
func (d *Downloader) noteFor(ctx context.Context, host *schedule.Host, agent *gate.Identity, origin string) (*stored.Robots, error) {
	key := stored.RobotsKey(agent.Agent.Name, origin)
	if note := host.Robots.ByKey[key]; note != nil {
		return note, nil
	}
	note, err := stored.ReadRobots(ctx, d.Store, agent.Agent.Name, origin)
	if err != nil {
		return nil, err
	}
	if note.Copy == nil && note.Answered.Before(d.started) {
		// A new run gives a failing origin all its tries again.
		note.Failures, note.Retry, note.Lasting = 0, time.Time{}, false
	} else if note.Copy != nil && note.Answered.Before(d.Refreshed) {
		note.Copy.Expires = time.Time{}
	}
	if note.UsageFile.Tried.Before(d.started) {
		note.UsageFile = stored.UsageFile{}
	}
	if host.Robots.ByKey == nil {
		host.Robots.ByKey = map[string]*stored.Robots{}
	}
	host.Robots.ByKey[key] = note
	return note, nil
}

func savingNote(agent *gate.Identity, note *stored.Robots) *schedule.Result {
	return &schedule.Result{Notes: map[string][]byte{stored.RobotsKey(agent.Agent.Name, note.Origin): stored.Encode(note)}}
}

// requestRobots makes the next request of a note's download, which must be for the query's host.
func (d *Downloader) requestRobots(ctx context.Context, q *rulesQuery, note *stored.Robots) error {
	failure, err := gate.Advance(ctx, &note.Download, func(hop weburl.URL) (gate.Exchange, error) {
		return d.Send(ctx, q.host, d.hopRequest(q, note.Origin, hop))
	})
	if err != nil {
		return err
	}
	note.Lasting, note.NoSuchHost = fault.IsLasting(failure), fault.IsNoSuchHost(failure)
	if note.Lasting {
		note.Retry = time.Now().Add(schedule.ParkedRetry)
	}
	if note.Redirects != nil {
		return nil
	}
	note.Answered = time.Now()
	if note.Failures > 0 {
		d.Logger.InfoContext(ctx, "robots.txt cannot be read", "origin", note.Origin, "why", note.Fault)
	} else {
		q.host.NoteAnswer()
	}
	return nil
}

// hopRequest returns one request on the way to a file of an origin's rules.
func (d *Downloader) hopRequest(q *rulesQuery, origin string, hop weburl.URL) *Request {
	return &Request{
		Method: http.MethodGet, URL: hop, BodyPolicy: gate.RulesBody, Agent: q.agent, Typed: q.typed && hop.Origin() == origin,
		Cause: d.Credentials.CauseOfHop(origin, hop, q.cause), started: q.started,
	}
}
