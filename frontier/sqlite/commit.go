package sqlite

import (
	"context"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// A commit gathers the changes to the hosts' counts of queued entries, to write each once.
type commit struct {
	*transaction
	now     time.Time
	hostIDs map[string]int64
	queued  map[int64]int
}

// Commit implements [frontier.Store].
func (s *Store) Commit(_ context.Context, updates []frontier.Update) (frontier.Receipt, error) {
	receipt := frontier.Receipt{Stale: make([]bool, len(updates))}
	err := s.write(func(t *transaction) {
		c := commit{t, time.Now(), map[string]int64{}, map[int64]int{}}
		for i := range updates {
			receipt.Stale[i] = !c.apply(&updates[i])
		}
		for id, change := range c.queued {
			receipt.Queued += change
			if change != 0 {
				t.exec("UPDATE hosts SET queued = queued + ? WHERE id = ?", change, id)
			}
		}
	})
	return receipt, err
}

func (c *commit) apply(u *frontier.Update) (current bool) {
	if u.Token != 0 && !c.updateHost(u) {
		return false
	}
	for i := range u.Done {
		c.finish(&u.Done[i].Entry, &u.Done[i].Record)
	}
	for _, e := range u.Forget {
		var queued int
		if c.one("DELETE FROM entries WHERE key = ? RETURNING queued", []any{e.Key}, &queued) {
			c.queued[c.hostID(e.Host)] -= queued
		}
	}
	for _, e := range u.Again {
		if !c.insert(e) {
			c.queue(e.Key)
			c.exec("UPDATE entries SET priority = ?, data = ? WHERE key = ?", e.Priority, e.Data, e.Key)
		}
	}
	for _, e := range u.Found {
		if !c.insert(e) && c.exec(`UPDATE entries SET depth = min(depth, ?1), priority = max(priority, ?2)
			WHERE key = ?3 AND (depth > ?1 OR queued AND priority < ?2)`, e.Depth, e.Priority, e.Key) {
			c.queue(e.Key)
		}
	}
	for key, value := range u.Notes {
		c.exec("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)
	}
	for _, amendment := range u.Job {
		c.exec("INSERT INTO job (amendment) VALUES (?)", amendment)
	}
	return true
}

func (c *commit) updateHost(u *frontier.Update) bool {
	h := u.Host
	token, expires, wake := int64(0), time.Time{}, h.Wake
	if !u.Return {
		token, expires = u.Token, c.now.Add(u.TTL)
		wake = expires.Add(h.Delay)
	}
	return c.exec(`UPDATE hosts
		SET not_before = ?1, due = max(?1, ?2), delay = ?3, parked = ?4, why = ?5, state = ?6, token = ?7, expires = ?8
		WHERE name = ?9 AND token = ?10`,
		nanoseconds(h.NotBefore), nanoseconds(wake), int64(h.Delay), h.Parked, h.Why, h.State, token, nanoseconds(expires), h.Name, u.Token)
}

func (c *commit) finish(e *frontier.Entry, r *frontier.Record) {
	var outcome any
	if r.Data != nil || r.Facts != nil {
		outcome = r.Outcome
	}
	const set = "UPDATE entries SET priority = ?, data = ?, outcome = ?, open = ?, retry = ?, record = ?, facts = ?, body = ?"
	args := []any{e.Priority, e.Data, outcome, r.Open, r.Retry, r.Data, r.Facts, r.Body, e.Key, e.Depth}
	if c.exec(set+", queued = 0 WHERE key = ? AND queued AND depth >= ?", args...) {
		c.queued[c.hostID(e.Host)]--
	} else {
		c.exec(set+" WHERE key = ?", args[:len(args)-1]...)
	}
}

// insert adds an entry if its key is new.
func (c *commit) insert(e frontier.Entry) bool {
	var url any
	if e.URL != e.Key {
		url = e.URL
	}
	host := c.hostID(e.Host)
	added := c.exec("INSERT OR IGNORE INTO entries (key, url, host, depth, priority, data) VALUES (?, ?, ?, ?, ?, ?)",
		e.Key, url, host, e.Depth, e.Priority, e.Data)
	if added {
		c.queued[host]++
	}
	return added
}

// queue puts a known entry back in its queue, unless it is there.
func (c *commit) queue(key string) {
	var host int64
	if c.one("UPDATE entries SET queued = 1 WHERE key = ? AND NOT queued RETURNING host", []any{key}, &host) {
		c.queued[host]++
	}
}

func (c *commit) hostID(name string) int64 {
	id, known := c.hostIDs[name]
	if !known {
		if !c.one("SELECT id FROM hosts WHERE name = ?", []any{name}, &id) {
			c.one("INSERT INTO hosts (name, due) VALUES (?, ?) RETURNING id", []any{name, c.now.UnixNano()}, &id)
		}
		c.hostIDs[name] = id
	}
	return id
}

// Reopen implements [frontier.Store].
func (s *Store) Reopen(_ context.Context, how frontier.Reopening) error {
	return s.write(func(t *transaction) {
		const requeue = "UPDATE entries SET queued = 1, open = open OR retry OR ? WHERE outcome IS NOT NULL AND (retry OR ?)"
		requeued := t.exec(requeue, how.Open, how.All)
		if requeued {
			t.exec("UPDATE hosts SET queued = (SELECT count(*) FROM entries WHERE entries.queued AND host = hosts.id)")
		}
		t.exec("UPDATE hosts SET due = not_before, parked = parked AND not_before > ? WHERE token = 0",
			nanoseconds(time.Now().Add(how.Near)))
	})
}
