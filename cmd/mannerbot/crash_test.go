//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier/states"
)

// A treeSite is a tree of numbered pages that calls a hook before each answer.
func treeSite(t *testing.T, pages int, hook func(r *http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		hook(r)
		fmt.Fprintf(w, `<html><a href="/%d"></a><a href="/%d"></a><a href="/%d"></a>`, (3*n+1)%pages, (3*n+2)%pages, (3*n+3)%pages)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/0"
}

// A process is the program, run in a folder that is also its place for temporary files.
type process struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func startProcess(t *testing.T, folder string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "mannerbot", args...)}
	p.Dir, p.Stderr, p.Env = folder, &p.stderr, append(os.Environ(), "TMPDIR="+folder)
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *process) status() int {
	_ = p.Wait() // The status says how it ended.
	return p.ProcessState.ExitCode()
}

func holdsEachOnce(t *testing.T, file string, pages int) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range bytes.Lines(text) {
		var record crawler.Record
		if err := json.Unmarshal(line, &record); err != nil || seen[record.URL] || record.Outcome != crawler.Fetched {
			t.Fatalf("the line %s is torn, repeated or no page: %v", line, err)
		}
		seen[record.URL] = true
	}
	if len(seen) != pages {
		t.Errorf("the output holds %d pages, want %d", len(seen), pages)
	}
}

func TestKilledAgainAndAgain(t *testing.T) {
	t.Parallel()
	const pages = 400
	var countdown atomic.Int64
	folder, due, random := t.TempDir(), make(chan struct{}, 1), rand.New(rand.NewPCG(5, 6))
	args := []string{"crawl", treeSite(t, pages, func(*http.Request) {
		if countdown.Add(-1) == 0 {
			due <- struct{}{}
		}
	}), "--delay", "0s", "--per-host", "2", "--state", "s.db", "--out", "o.jsonl"}
	for range 4 {
		countdown.Store(1 + random.Int64N(90))
		p := startProcess(t, folder, args...)
		<-due
		if err := p.Process.Kill(); err != nil || p.status() != -1 {
			t.Fatalf("the kill missed: %v: %s", err, &p.stderr)
		}
	}
	if p := startProcess(t, folder, args...); p.status() != 0 {
		t.Fatal(&p.stderr)
	}
	holdsEachOnce(t, filepath.Join(folder, "o.jsonl"), pages)
}

func TestInterrupted(t *testing.T) {
	t.Parallel()
	for name, signals := range map[string][]os.Signal{"once": {os.Interrupt}, "twice": {os.Interrupt, syscall.SIGTERM}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			folder, arrived, release := t.TempDir(), make(chan struct{}), make(chan struct{})
			seed := treeSite(t, 40, func(r *http.Request) {
				if requests.Add(1) == 3 {
					close(arrived)
					select {
					case <-release:
					case <-r.Context().Done():
					}
				}
			})
			p := startProcess(t, folder, "crawl", seed, "--delay", "10ms", "--out", "o.jsonl")
			<-arrived
			states, _ := filepath.Glob(filepath.Join(folder, "*", "state.db"))
			other := startProcess(t, folder, "crawl", "--state", states[0])
			if other.status() != 2 || !strings.Contains(other.stderr.String(), "another process") {
				t.Errorf("a second process on the state says %s", &other.stderr)
			}
			for _, signal := range signals {
				if err := p.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
			}
			if len(signals) == 1 {
				close(release)
			}
			status := p.status()
			_, resume, _ := strings.Cut(p.stderr.String(), "To go on, run: mannerbot ")
			if status != 130 || resume == "" {
				t.Fatalf("status %d: %s", status, &p.stderr)
			}
			p = startProcess(t, folder, strings.Fields(resume)...)
			if p.status() != 0 {
				t.Fatal(&p.stderr)
			}
			// Only an abandoned request is made again.
			holdsEachOnce(t, filepath.Join(folder, "o.jsonl"), 40)
			if int(requests.Load()) != 39+len(signals) {
				t.Errorf("the site saw %d requests", requests.Load())
			}
		})
	}
}

func TestInterruptedWhileNobodyReads(t *testing.T) {
	t.Parallel()
	unread, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	defer stdout.Close()
	var requests atomic.Int64
	pipeIsFull := make(chan struct{})
	seed := treeSite(t, 5000, func(*http.Request) {
		// So many records are more than a pipe and the program's buffer hold.
		if requests.Add(1) == 1000 {
			close(pipeIsFull)
		}
	})
	p := &process{Cmd: exec.CommandContext(t.Context(), "mannerbot", "crawl", seed, "--delay", "0s", "--state", "s.db")}
	p.Dir, p.Stdout = t.TempDir(), stdout
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	<-pipeIsFull
	if err := errors.Join(p.Process.Signal(os.Interrupt), p.Process.Signal(syscall.SIGTERM)); err != nil {
		t.Fatal(err)
	}
	if status := p.status(); status != int(exitInterrupted) {
		t.Errorf("status %d", status)
	}
}

func TestResumeCommandKeepsSecrets(t *testing.T) {
	job := crawlJob{commandLine: []string{
		"crawl", "-", "--state", "postgres://me:secret@db:5432/x?password=secret", "--proxy=me:secret@proxy:1", "--header=Cookie: secret",
		"--include", "it's",
	}}
	want := `mannerbot crawl --state 'postgres://me:PASSWORD@db:5432/x?password=PASSWORD' ` +
		`--proxy=me:PASSWORD@proxy:1 '--header=Cookie: VALUE' --include 'it'\''s'`
	if got := job.resumeCommand(&states.State{}); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
