package crawler

import (
	"cmp"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// hurry has a longer delay or a pause stored at once, so that a crash cannot forget it.
func (t *turn) hurry() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paceIsNews() {
		t.run.call()
	}
}

func (t *turn) paceIsNews() bool {
	now := t.pace.State()
	return now.Asked != t.storedPace.Asked || now.Paused != "" && now.NotBefore.After(t.storedPace.NotBefore)
}

// take hands the loop what has been done, if there is a reason to commit it now.
func (t *turn) take() (update frontier.Update, records []*Record, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over && !t.paceIsNews() {
		age := time.Since(t.committed)
		if age < tick/2 || t.pendingBytes == 0 && age < t.run.Lease/3 {
			return update, nil, false
		}
	}
	update, records = t.pending, t.records
	t.pending, t.records, t.pendingBytes, t.committed = frontier.Update{}, nil, 0, time.Now()
	t.storedPace = t.pace.State()
	update.Token, update.TTL, update.Return, update.Host = t.lease.Token, t.run.Lease, t.over, t.host()
	return update, records, true
}

func (t *turn) host() frontier.Host {
	state := t.storedPace
	host := frontier.Host{
		Name: t.lease.Host.Name, NotBefore: state.NotBefore, Delay: state.Gap, Why: state.Why(), Parked: t.parked,
		State: stored.Encode(hostState{state, t.health}),
	}
	switch {
	case time.Until(state.NotBefore) > t.run.policy.MaxWait:
		host.Parked, host.Why = true, host.Why+", which is beyond the longest wait of "+t.run.policy.MaxWait.String()
	case t.rest != nil && (!t.moved || t.rest.wholeHost):
		if host.Wake, host.Parked = t.rest.until, t.parked || t.rest.park; host.Parked || host.Wake.After(host.NotBefore) {
			host.Why = cmp.Or(t.rest.why, host.Why)
		}
	case t.parked:
		host.Why = t.lease.Host.Why
	}
	host.Why = strings.ToValidUTF8(strings.ReplaceAll(host.Why, "\x00", ""), "?")
	if t.over && host.Parked && !t.lease.Host.Parked {
		t.run.Logger.Warn("the host is parked", "host", host.Name, "why", host.Why)
	}
	return host
}

// add gives the loop one step's work, all of which will be committed together. A record is told of after that.
func (t *turn) add(work frontier.Update, record *Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	const entryBytes = 400 // about what an entry takes besides its URL, in growing slices and the map
	for _, entry := range work.Found {
		if depth, ok := t.found[entry.Key]; !ok || entry.Depth < depth || entry.Priority > 0 {
			t.found[entry.Key] = entry.Depth
			t.pending.Found = append(t.pending.Found, entry)
			t.pendingBytes += entryBytes + len(entry.URL)
		}
	}
	for _, done := range work.Done {
		t.pendingBytes += len(done.Record.Data) + len(done.Record.Facts) + len(done.Record.Body)
		t.parked = false
	}
	for key, note := range work.Notes {
		if t.pending.Notes == nil {
			t.pending.Notes = map[string][]byte{}
		}
		t.pending.Notes[key] = note
	}
	if t.pending.Done == nil && work.Done != nil {
		t.pending.Done = make([]frontier.Finish, 0, len(t.lease.Entries))
	}
	t.pending.Done = append(t.pending.Done, work.Done...)
	t.pending.Again = append(t.pending.Again, work.Again...)
	t.pending.Job = append(t.pending.Job, work.Job...)
	if record != nil {
		t.records = append(t.records, record)
	}
	t.pendingBytes += entryBytes
	t.moved = t.moved || work.Done != nil || work.Again != nil
}
