package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// A commit gathers the changes to the counts of queued entries and of outcomes, to write each once.
type commit struct {
	*transaction
	now      time.Time
	hostIDs  map[string]int64
	queued   map[int64]int
	outcomes map[string]int
	receipt  frontier.Receipt
}

// Commit implements [frontier.Store].
func (s *Store) Commit(_ context.Context, updates []frontier.Update) (receipt frontier.Receipt, err error) {
	err = s.write(func(t *transaction) { receipt = t.commit(updates) })
	return receipt, err
}

func (t *transaction) commit(updates []frontier.Update) frontier.Receipt {
	if len(updates) == 0 {
		return frontier.Receipt{}
	}
	c := commit{transaction: t, now: time.Now(), hostIDs: map[string]int64{}, queued: map[int64]int{}, outcomes: map[string]int{}}
	for i := range updates {
		c.receipt.Stale = append(c.receipt.Stale, !c.apply(&updates[i]))
	}
	for id, change := range c.queued {
		if change != 0 {
			c.receipt.Queued += change
			t.exec("UPDATE hosts SET queued = queued + ? WHERE id = ?", change, id)
		}
	}
	for outcome, change := range c.outcomes {
		if change != 0 {
			t.exec("INSERT INTO outcomes VALUES (?, ?) ON CONFLICT DO UPDATE SET records = records + excluded.records", outcome, change)
		}
	}
	return c.receipt
}

func (c *commit) apply(u *frontier.Update) (current bool) {
	if u.Token != 0 && !c.updateHost(u) {
		return false
	}
	if u.Private && c.err == nil {
		c.err = c.store.makePrivate()
	}
	for i := range u.Done {
		c.finish(&u.Done[i].Entry, &u.Done[i].Record)
	}
	for _, e := range u.Forget {
		if queued, _, known := c.dropRecord(e.Key); known {
			c.exec("DELETE FROM entries WHERE key = ?", e.Key)
			c.queued[c.hostID(e.Host)] -= queued
		}
	}
	for _, e := range u.Again {
		if !c.insert(e) {
			c.queue(e)
			c.exec("UPDATE entries SET priority = ?, data = ? WHERE key = ?", e.Priority, e.Data, e.Key)
		}
	}
	for _, e := range u.Found {
		if !c.insert(e) && c.exec(`UPDATE entries SET depth = min(depth, ?1), priority = max(priority, ?2)
			WHERE key = ?3 AND (depth > ?1 OR queued AND priority < ?2)`, e.Depth, e.Priority, e.Key) {
			c.queue(e)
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

// updateHost reports whether the update's token is current. It counts the finished entries off ahead,
// so that an update which finds nothing new writes the host once.
func (c *commit) updateHost(u *frontier.Update) (current bool) {
	h, id := u.Host, u.Token&hostIDMask
	token, expires, wake := int64(0), time.Time{}, h.Wake
	if !u.Return {
		token, expires = u.Token, c.now.Add(u.TTL)
		wake = expires.Add(h.Delay)
	}
	notBefore := nanoseconds(h.NotBefore)
	current = c.exec(`UPDATE hosts SET not_before = ?, due = ?, delay = ?, parked = ?, why = ?, state = ?, token = ?, expires = ?,
		queued = queued - ? WHERE id = ? AND token = ? AND name = ?`,
		notBefore, max(notBefore, nanoseconds(wake)), int64(h.Delay), h.Parked, h.Why, h.State, token, nanoseconds(expires),
		len(u.Done), id, u.Token, h.Name)
	if current {
		c.hostIDs[h.Name] = id
		c.queued[id] += len(u.Done)
		c.receipt.Queued -= len(u.Done)
	}
	return current
}

func (c *commit) finish(e *frontier.Entry, r *frontier.Record) {
	var outcome any
	if r.Data == nil && r.Facts == nil {
		r = &frontier.Record{}
	} else {
		outcome = r.Outcome
	}
	body, rest := splitBody(r.Body)
	const set = "UPDATE entries SET priority = ?, data = ?, outcome = ?, open = ?, retry = ?, record = ?, facts = ?, body = ?, queued = ?"
	write := func(query string, queued int, where ...any) bool {
		return c.exec(query, append([]any{e.Priority, e.Data, outcome, r.Open, r.Retry, r.Data, r.Facts, body, queued}, where...)...)
	}
	// Most entries are finished for the first time, which takes one statement.
	change := -1
	if e.Previous != nil || !write(set+" WHERE key = ? AND queued AND depth >= ? AND outcome IS NULL", 0, e.Key, e.Depth) {
		queued, depth, known := c.dropRecord(e.Key)
		if !known {
			return
		}
		if queued == 0 || depth < e.Depth {
			change = 0
		}
		write(set+" WHERE key = ?", queued+change, e.Key)
	}
	c.queued[c.hostID(e.Host)] += change
	if outcome != nil {
		c.outcomes[r.Outcome]++
	}
	c.writeRestOfBody(e.Key, rest)
}

// dropRecord removes what an entry's record has outside the entry's row, which the caller replaces or deletes.
func (c *commit) dropRecord(key string) (queued, depth int, known bool) {
	var (
		outcome  sql.NullString
		hasParts bool
	)
	known = c.one("SELECT queued, depth, outcome, length(body) IS ? FROM entries WHERE key = ?", []any{partBytes, key},
		&queued, &depth, &outcome, &hasParts)
	if outcome.Valid {
		c.outcomes[outcome.String]--
	}
	if hasParts {
		c.exec("DELETE FROM body_parts WHERE key = ?", key)
	}
	return queued, depth, known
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
func (c *commit) queue(e frontier.Entry) {
	if c.exec("UPDATE entries SET queued = 1 WHERE key = ? AND NOT queued", e.Key) {
		c.queued[c.hostID(e.Host)]++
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
	wanted := "(open OR retry) AND retry" // The first term names the index.
	if how.All {
		wanted = "true"
	}
	wanted += " AND outcome IS NOT NULL"
	return s.write(func(t *transaction) {
		t.exec(`UPDATE hosts SET queued = queued + added
			FROM (SELECT host, count(*) AS added FROM entries WHERE ` + wanted + ` AND NOT queued GROUP BY host) WHERE id = host`)
		t.exec("UPDATE entries SET queued = 1, open = open OR retry OR ? WHERE "+wanted, how.All && how.Open)
		t.exec("UPDATE hosts SET due = not_before, parked = parked AND not_before > ? WHERE token = 0 AND (parked OR due > not_before)",
			nanoseconds(time.Now().Add(how.Near)))
	})
}
