package postgres

import (
	"bytes"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/mannerbot/mannerbot/frontier"
)

// These mirror the types in functions.sql, field by field.
type (
	hostName struct {
		ID   id
		Name string
	}
	hostUpdate struct {
		Token                   int64
		Host                    int
		NotBefore, Due, Expires pgtype.Interval
		Delay                   int64
		Parked                  bool
		Why                     string
		State                   []byte
	}
	entryUpdate struct {
		PartOf              int
		Kind                string
		Host                int
		ID                  id
		Key, URL            string
		Depth, Priority     int
		Data                []byte
		Outcome             pgtype.Text
		Open, Retry         bool
		Record, Facts, Body []byte
	}
	noteUpdate struct {
		PartOf int
		ID     id
		Value  []byte
	}
	jobUpdate struct {
		PartOf    int
		Amendment []byte
	}
)

func registerTypes(ctx context.Context, conn *pgx.Conn) error {
	types, err := conn.LoadTypes(ctx, []string{
		"mannerbot._host_name", "mannerbot._host_update", "mannerbot._entry_update", "mannerbot._note_update", "mannerbot._job_update",
	})
	conn.TypeMap().RegisterTypes(types)
	return err
}

// A commit is a list of updates in the form that the database takes. None of its slices is nil, which would be NULL.
type commit struct {
	hosts   []hostName
	places  map[string]int // of the hosts, from 1
	updates []hostUpdate
	entries []entryUpdate
	notes   []noteUpdate
	job     []jobUpdate
}

func newCommit(ask frontier.Ask) *commit {
	c := &commit{[]hostName{}, map[string]int{}, []hostUpdate{}, []entryUpdate{}, []noteUpdate{}, []jobUpdate{}}
	c.listHosts(ask)
	for i := range ask.Updates {
		c.add(i+1, &ask.Updates[i])
	}
	return c
}

// listHosts puts every host that a round names in the order in which they must be locked.
func (c *commit) listHosts(ask frontier.Ask) {
	for _, host := range ask.Borrow {
		c.places[host.Name] = 0
	}
	for _, u := range ask.Updates {
		if u.Token != 0 {
			c.places[u.Host.Name] = 0
		}
		for _, f := range u.Done {
			c.places[f.Entry.Host] = 0
		}
		for _, e := range slices.Concat(u.Forget, u.Again, u.Found) {
			c.places[e.Host] = 0
		}
	}
	for name := range c.places {
		c.hosts = append(c.hosts, hostName{idOf(name), name})
	}
	slices.SortFunc(c.hosts, func(a, b hostName) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	for i, host := range c.hosts {
		c.places[host.Name] = i + 1
	}
}

func (c *commit) add(number int, u *frontier.Update) {
	var host hostUpdate
	if h := u.Host; u.Token != 0 {
		host = hostUpdate{
			Token: u.Token, Host: c.places[h.Name], NotBefore: until(h.NotBefore), Due: until(h.Wake),
			Delay: int64(h.Delay), Parked: h.Parked, Why: h.Why, State: h.State,
		}
		if !u.Return {
			host.Expires, host.Due = interval(u.TTL), interval(u.TTL, h.Delay)
		}
	}
	c.updates = append(c.updates, host)
	for _, f := range u.Done {
		done := c.entry(number, "done", f.Entry)
		if r := f.Record; r.Data != nil || r.Facts != nil {
			done.Outcome = pgtype.Text{String: r.Outcome, Valid: true}
			done.Open, done.Retry, done.Record, done.Facts, done.Body = r.Open, r.Retry, r.Data, r.Facts, r.Body
		}
		c.entries = append(c.entries, done)
	}
	for _, e := range u.Forget {
		c.entries = append(c.entries, c.entry(number, "forget", frontier.Entry{Key: e.Key, Host: e.Host}))
	}
	for _, e := range u.Again {
		c.entries = append(c.entries, c.entry(number, "again", e))
	}
	for _, e := range u.Found {
		c.entries = append(c.entries, c.entry(number, "found", e))
	}
	for key, value := range u.Notes {
		c.notes = append(c.notes, noteUpdate{number, idOf(key), value})
	}
	for _, amendment := range u.Job {
		c.job = append(c.job, jobUpdate{number, amendment})
	}
}

func (c *commit) entry(number int, kind string, e frontier.Entry) entryUpdate {
	return entryUpdate{
		PartOf: number, Kind: kind, Host: c.places[e.Host], ID: idOf(e.Key),
		Key: e.Key, URL: e.URL, Depth: e.Depth, Priority: e.Priority, Data: e.Data,
	}
}

// Reopen implements [frontier.Store].
func (s *Store) Reopen(ctx context.Context, how frontier.Reopening) error {
	if s.process == 0 {
		return errReadOnly
	}
	return s.persist(ctx, func(ctx context.Context) error {
		_, err := s.pool.Exec(ctx, "SELECT mannerbot.reopen($1, $2, $3, $4)", s.job, interval(how.Near), how.All, how.Open)
		return err
	})
}
