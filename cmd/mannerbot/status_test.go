package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/states"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

func TestStatusOfAFile(t *testing.T) {
	t.Parallel()
	checkStatus(t, filepath.Join(t.TempDir(), "state.db"))
}

func TestStatusOfADatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	checkStatus(t, strings.Replace(server.URL, "postgres://", "PostgreSQL://", 1))

	for state, want := range map[string]string{
		strings.Replace(server.URL, pgtest.Password, "not-sesame", 1): "password authentication failed",
		strings.Replace(server.URL, "postgres://", "postgre://", 1):   "a URL such as",
		strings.Replace(server.URL, "postgres://", "postgres:/", 1):   "a URL such as",
		"dbname=crawls password=sesame":                               "a URL such as",
	} {
		for _, command := range []string{"status", "crawl"} {
			if _, said := runInProcess(t, 2, command, "--state", state); !strings.Contains(said, want) || strings.Contains(said, "sesame") {
				t.Errorf("%s --state %s said %q, want %q and no password", command, state, said, want)
			}
		}
	}
	if _, said := runInProcess(t, 2, "status", "--state", server.URL, "--job", "other"); !strings.Contains(said, `"default"`) {
		t.Errorf("for an unknown job it said %q", said)
	}
}

func TestStatusMakesNoFile(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "absent.db")
	runInProcess(t, 2, "status", "--state", path)
	if _, said := runInProcess(t, 2, "status", "--state", path, "--job", "news"); !strings.Contains(said, "drop --job") {
		t.Errorf("with a job it said %q", said)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was made")
	}
}

func checkStatus(t *testing.T, name string) {
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	shows := func(lines ...string) {
		t.Helper()
		text, _ := runInProcess(t, 0, "status", "--state", name)
		for _, line := range lines {
			if !strings.Contains(text, line) || strings.Contains(text, "\x1b") {
				t.Errorf("the status lacks %q, or has an escape:\n%s", line, text)
			}
		}
	}
	state, err := (&stateFlags{name: name}).open(t.Context())
	must(nil, err)
	shows("The crawl is finished.", "0 URLs done")

	// Host n has n+1 entries. The first is parked, and the second is lent.
	var found []frontier.Entry
	for n, host := range numberedHosts(12) {
		for page := range n + 1 {
			found = append(found, frontier.Entry{Key: fmt.Sprint(host, "/", page), Host: host})
		}
	}
	must(state.Commit(t.Context(), []frontier.Update{{Found: found[:1]}}))
	must(state.Commit(t.Context(), []frontier.Update{{Found: found[1:2]}}))
	offer, err := state.Lease(t.Context(), frontier.Ask{Hosts: 2, TTL: time.Hour, Holder: "box:7"})
	must(nil, err)
	parked := frontier.Host{Name: "site-0.test", Parked: true, Why: "it said \x1b[2Jno", Wake: time.Now().Add(time.Hour)}
	must(state.Commit(t.Context(), []frontier.Update{
		{Token: offer.Leases[0].Token, Host: parked, Return: true, Found: found},
		{Done: []frontier.Finish{{Entry: found[2], Record: frontier.Record{Outcome: "blocked", Data: []byte("{}")}}}},
	}))
	shows("The crawl is running.", "1 URL done: 0 fetched, 0 redirected, 1 blocked", "77 URLs queued on 12 hosts.",
		"box:7 has 1 host", "Largest queues:\n       12  site-11.test  (due)\n", "Parked hosts:\n        1  site-0.test: it said")

	var got states.Status
	line, _ := runInProcess(t, 0, "status", "--state", name, "--format", "jsonl")
	must(nil, json.Unmarshal([]byte(line), &got))
	if got.Queued != 77 || len(got.Largest) != 10 || got.Largest[9].Queued != 3 ||
		len(got.Parked) != 1 || got.Parked[0].Why != parked.Why {
		t.Errorf("the status is %s", line)
	}
	must(nil, state.Close())
	shows("The crawl is stopped.")
}
