package states

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// largestQueues is how many a status names.
const largestQueues = 10

// A Status is what a state says of its crawl.
type Status struct {
	// Status is "running", "stopped" (URLs are queued and no process is at work) or "finished".
	Status string `json:"status"`
	// These count URLs by their outcome.
	Fetched  int `json:"fetched"`
	Redirect int `json:"redirect"`
	Blocked  int `json:"blocked"`
	Skipped  int `json:"skipped"`
	Failed   int `json:"failed"`
	// Queued URLs wait on this many Hosts.
	Queued int `json:"queued"`
	Hosts  int `json:"hosts"`
	// Processes are those at work. One that was killed is listed for up to one lease longer.
	Processes []Process `json:"processes"`
	// Largest has the ten largest queues, and Parked all that are set aside for a later run.
	Largest []Queue `json:"largest"`
	Parked  []Queue `json:"parked"`
}

// A Process has a number of hosts now.
type Process struct {
	Name  string `json:"name"`
	Hosts int    `json:"hosts"`
}

// A Queue is a host with queued URLs. It is with its Holder, or waits until Due, or else is due now.
type Queue struct {
	Host   string    `json:"host"`
	Queued int       `json:"queued"`
	Holder string    `json:"holder,omitempty"`
	Due    time.Time `json:"due,omitzero"`
	Why    string    `json:"why,omitempty"`
}

// Status reads the status of a running or stopped crawl. Its cost grows with the hosts, and not with the URLs.
func (s *State) Status(ctx context.Context) (*Status, error) {
	counts, err := s.Count(ctx)
	if err != nil {
		return nil, err
	}
	status := &Status{
		Fetched: counts["fetched"], Redirect: counts["redirect"], Blocked: counts["blocked"],
		Skipped: counts["skipped"], Failed: counts["failed"],
		Processes: []Process{}, Largest: []Queue{}, Parked: []Queue{},
	}
	held := map[string]int{}
	for queue, err := range s.Queues(ctx) {
		if err != nil {
			return nil, err
		}
		held[queue.Holder]++
		status.add(queue)
	}
	slices.SortFunc(status.Parked, largerFirst)
	names, err := s.store.Processes(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		status.Processes = append(status.Processes, Process{name, held[name]})
	}
	switch {
	case names != nil:
		status.Status = "running"
	case status.Queued > 0:
		status.Status = "stopped"
	default:
		status.Status = "finished"
	}
	return status, nil
}

func largerFirst(a, b Queue) int { return cmp.Or(b.Queued-a.Queued, cmp.Compare(a.Host, b.Host)) }

func (s *Status) add(queue frontier.Queue) {
	s.Hosts++
	s.Queued += queue.Entries
	q := Queue{Host: queue.Host.Name, Queued: queue.Entries, Holder: queue.Holder, Why: queue.Host.Why}
	if q.Holder == "" && time.Until(queue.Host.Wake) > 0 {
		q.Due = queue.Host.Wake.UTC()
	}
	if queue.Host.Parked {
		s.Parked = append(s.Parked, q)
	}
	place, _ := slices.BinarySearchFunc(s.Largest, q, largerFirst)
	s.Largest = slices.Insert(s.Largest, place, q)[:min(len(s.Largest)+1, largestQueues)]
}
