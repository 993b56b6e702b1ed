package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// shownQueues is how many of the largest queues a status names.
const shownQueues = 10

// A crawlStatus is what a state says of its crawl.
type crawlStatus struct {
	Status    string          `json:"status"`
	Fetched   int             `json:"fetched"`
	Redirect  int             `json:"redirect"`
	Blocked   int             `json:"blocked"`
	Skipped   int             `json:"skipped"`
	Failed    int             `json:"failed"`
	Queued    int             `json:"queued"`
	Hosts     int             `json:"hosts"`
	Processes []processStatus `json:"processes"`
	Largest   []queueStatus   `json:"largest"`
	Parked    []queueStatus   `json:"parked"`
}

type processStatus struct {
	Name  string `json:"name"`
	Hosts int    `json:"hosts"`
}

type queueStatus struct {
	Host   string    `json:"host"`
	Queued int       `json:"queued"`
	Holder string    `json:"holder,omitempty"`
	Due    time.Time `json:"due,omitzero"`
	Why    string    `json:"why,omitempty"`
}

func newStatusCommand() *cobra.Command {
	var flags stateFlags
	var format string
	cmd := &cobra.Command{
		Use:   "status --state STATE",
		Short: "Show how far a crawl has come",
		Long: `Show a running or stopped crawl: its totals, the processes at work, the largest queues, and the parked hosts and why.
It changes nothing, and sends no request to any site.`,
		Example: `  mannerbot status --state crawl.db
  mannerbot status --state postgres://crawler@db.example/crawls --job news --format jsonl`,
		Args: takes(cobra.NoArgs, "the crawl with --state"),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			state, err := flags.read(cmd.Context())
			if err != nil {
				return err
			}
			defer func() { err = cmp.Or(err, state.Close()) }()
			status, err := readStatus(cmd.Context(), state)
			if err != nil {
				return incomplete(err)
			}
			if format == "jsonl" {
				return newJSONL(cmd.OutOrStdout()).Encode(status)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			status.write(out)
			return out.Flush()
		},
	}
	flags.register(cmd, "`file` or postgres:// URL of the crawl")
	addFormat(cmd, &format)
	return cmd
}

func readStatus(ctx context.Context, state *state) (*crawlStatus, error) {
	counts, err := state.Count(ctx)
	if err != nil {
		return nil, err
	}
	count := func(outcome crawler.Outcome) int { return counts[string(outcome)] }
	s := &crawlStatus{
		Fetched: count(crawler.Fetched), Redirect: count(crawler.Redirect), Blocked: count(crawler.Blocked),
		Skipped: count(crawler.Skipped), Failed: count(crawler.Failed),
		Processes: []processStatus{}, Largest: []queueStatus{}, Parked: []queueStatus{},
	}
	held := map[string]int{}
	for queue, err := range state.Queues(ctx) {
		if err != nil {
			return nil, err
		}
		held[queue.Holder]++
		s.add(queue)
	}
	slices.SortFunc(s.Parked, largerFirst)
	holders, err := state.holders(ctx)
	for _, name := range holders {
		s.Processes = append(s.Processes, processStatus{name, held[name]})
	}
	switch {
	case holders != nil:
		s.Status = "running"
	case s.Queued > 0:
		s.Status = "stopped"
	default:
		s.Status = "finished"
	}
	return s, err
}

func largerFirst(a, b queueStatus) int { return cmp.Or(b.Queued-a.Queued, cmp.Compare(a.Host, b.Host)) }

func (s *crawlStatus) add(queue frontier.Queue) {
	s.Hosts++
	s.Queued += queue.Entries
	q := queueStatus{Host: queue.Host.Name, Queued: queue.Entries, Holder: queue.Holder, Why: queue.Host.Why}
	if q.Holder == "" && time.Until(queue.Host.Wake) > 0 {
		q.Due = queue.Host.Wake.UTC()
	}
	if queue.Host.Parked {
		s.Parked = append(s.Parked, q)
	}
	place, _ := slices.BinarySearchFunc(s.Largest, q, largerFirst)
	s.Largest = slices.Insert(s.Largest, place, q)[:min(len(s.Largest)+1, shownQueues)]
}

func (s *crawlStatus) write(w io.Writer) {
	say(w, "The crawl is %s.", s.Status)
	say(w, "%s done: %d fetched, %d redirected, %d blocked, %d skipped, %d failed.",
		counted(s.Fetched+s.Redirect+s.Blocked+s.Skipped+s.Failed, "URL"), s.Fetched, s.Redirect, s.Blocked, s.Skipped, s.Failed)
	if s.Queued > 0 {
		say(w, "%s queued on %s.", counted(s.Queued, "URL"), counted(s.Hosts, "host"))
	}
	writeList(w, "Processes:", s.Processes, func(p processStatus) { say(w, "  %s has %s", p.Name, counted(p.Hosts, "host")) })
	writeList(w, "Largest queues:", s.Largest, func(q queueStatus) { say(w, "  %7d  %s  (%s)", q.Queued, q.Host, q.waitsFor()) })
	writeList(w, "Parked hosts:", s.Parked, func(q queueStatus) { say(w, "  %7d  %s: %s", q.Queued, q.Host, q.Why) })
}

func writeList[T any](w io.Writer, title string, items []T, writeItem func(T)) {
	if len(items) > 0 {
		say(w, "")
		say(w, "%s", title)
	}
	for _, item := range items {
		writeItem(item)
	}
}

func (q queueStatus) waitsFor() string {
	if q.Holder != "" {
		return "with " + q.Holder
	}
	if q.Due.IsZero() {
		return "due"
	}
	text := "due in " + max(time.Until(q.Due), 0).Round(100*time.Millisecond).String()
	if q.Why != "" {
		text += ": " + q.Why
	}
	return text
}
