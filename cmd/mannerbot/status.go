package main

import (
	"bufio"
	"cmp"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/frontier/states"
	"github.com/mannerbot/mannerbot/internal/plain"
)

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
			status, err := state.Status(cmd.Context())
			if err != nil {
				return incomplete(err)
			}
			if format == "jsonl" {
				return plain.NewJSONEncoder(cmd.OutOrStdout()).Encode(status)
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			writeStatus(out, status)
			return out.Flush()
		},
	}
	flags.register(cmd, "`file` or postgres:// URL of the crawl")
	addFormat(cmd, &format)
	return cmd
}

func writeStatus(w io.Writer, s *states.Status) {
	say(w, "The crawl is %s.", s.Status)
	say(w, "%s done: %d fetched, %d redirected, %d blocked, %d skipped, %d failed.",
		plain.Counted(s.Fetched+s.Redirect+s.Blocked+s.Skipped+s.Failed, "URL"), s.Fetched, s.Redirect, s.Blocked, s.Skipped, s.Failed)
	if s.Queued > 0 {
		say(w, "%s queued on %s.", plain.Counted(s.Queued, "URL"), plain.Counted(s.Hosts, "host"))
	}
	writeList(w, "Processes:", s.Processes, func(p states.Process) { say(w, "  %s has %s", p.Name, plain.Counted(p.Hosts, "host")) })
	writeList(w, "Largest queues:", s.Largest, func(q states.Queue) { say(w, "  %7d  %s  (%s)", q.Queued, q.Host, waitsFor(q)) })
	writeList(w, "Parked hosts:", s.Parked, func(q states.Queue) { say(w, "  %7d  %s: %s", q.Queued, q.Host, q.Why) })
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

func waitsFor(q states.Queue) string {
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
