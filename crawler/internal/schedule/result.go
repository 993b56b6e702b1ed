package schedule

import "github.com/mannerbot/mannerbot/frontier"

// entryBytes is about what an entry takes in a batch, besides its URL and its data.
const entryBytes = 400

// A Result is work that is committed whole, or not at all. Its fields are as in a [frontier.Update].
type Result struct {
	Done         []frontier.Finish
	Again, Found []frontier.Entry
	Notes        map[string][]byte
	Job          [][]byte
	// Committed, if not nil, hears whether the store has accepted the result. It must not block.
	Committed func(isAccepted bool)

	isUrgent bool
}

// A batch is the results of one lease that have not been committed.
type batch struct {
	update    frontier.Update
	committed []func(isAccepted bool)
	bytes     int
	isUrgent  bool
}

// add takes a result. Its found entries count only if they tell the store something new, by the depths at which keys were found.
func (b *batch) add(r *Result, depths map[string]int) {
	u := &b.update
	for _, entry := range r.Found {
		if depth, known := depths[entry.Key]; !known || entry.Depth < depth {
			depths[entry.Key] = entry.Depth
		} else if entry.Priority <= 0 {
			continue
		}
		u.Found = append(u.Found, entry)
		b.bytes += entryBytes + len(entry.URL)
	}
	for _, done := range r.Done {
		b.bytes += len(done.Record.Data) + len(done.Record.Facts) + len(done.Record.Body)
	}
	for key, note := range r.Notes {
		if u.Notes == nil {
			u.Notes = map[string][]byte{}
		}
		u.Notes[key] = note
		b.bytes += len(note)
	}
	u.Done = append(u.Done, r.Done...)
	u.Again = append(u.Again, r.Again...)
	u.Job = append(u.Job, r.Job...)
	if r.Committed != nil {
		b.committed = append(b.committed, r.Committed)
	}
	b.bytes += entryBytes
	b.isUrgent = b.isUrgent || r.isUrgent
}
