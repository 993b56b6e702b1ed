package frontier

import (
	"context"
	"iter"
	"slices"
	"time"
)

// Job implements [Store].
func (m *Memory) Job(_ context.Context, from int) ([][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.job[min(from, len(m.job)):]), nil
}

// Note implements [Store].
func (m *Memory) Note(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.notes[key], nil
}

// Entry implements [Store].
func (m *Memory) Entry(_ context.Context, _, key string) (*Entry, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.byKey[key]; r != nil {
		return new(r.Entry), nil
	}
	return nil, nil
}

func (m *Memory) recorded() (entries []Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.rows {
		if r.Previous != nil {
			entries = append(entries, r.Entry)
		}
	}
	return entries
}

// Records implements [Store].
func (m *Memory) Records(_ context.Context, filter Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for _, entry := range m.recorded() {
			record := *entry.Previous
			record.Key, record.Host = entry.Key, entry.Host
			if !filter.Facts {
				record.Facts = nil
			}
			if !filter.Bodies {
				record.Body = nil
			}
			if (record.Open || !filter.OnlyOpen) && !yield(record, nil) {
				return
			}
		}
	}
}

// Count implements [Store].
func (m *Memory) Count(context.Context) (map[string]int, error) {
	counts := map[string]int{}
	for _, entry := range m.recorded() {
		counts[entry.Previous.Outcome]++
	}
	delete(counts, "")
	return counts, nil
}

// Queues implements [Store].
func (m *Memory) Queues(context.Context) iter.Seq2[Queue, error] {
	return func(yield func(Queue, error) bool) {
		var queues []Queue
		m.mu.Lock()
		for _, h := range slices.Concat(m.waiting, m.parked) {
			queue := Queue{Host: h.Host, Entries: len(h.queue)}
			queue.Host.State = nil
			if time.Now().Before(h.expires) {
				queue.Holder = h.holder
			}
			queues = append(queues, queue)
		}
		m.mu.Unlock()
		for _, queue := range queues {
			if !yield(queue, nil) {
				return
			}
		}
	}
}
