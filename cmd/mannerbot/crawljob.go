package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/render"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/states"
)

// A crawlJob is a crawl as a person runs it: with progress, Ctrl-C, a summary and an exit status.
type crawlJob struct {
	crawler     *crawler.Crawler
	seeds       []string
	screen      *screen
	commandLine []string
	metrics     string
	// browser starts only if the crawl renders, which a stored one may do without a flag that says so.
	browser *render.Browser
	// remarks, if set, gives more sentences for the summary.
	remarks func() []string
	// isFolder is set if a folder stands in for the first seed's site. Such a run cannot be resumed.
	isFolder bool
}

// run crawls into the state. The summary is nil if the crawl did not start; the error carries the exit status.
func (j *crawlJob) run(ctx context.Context, state *states.State) (*crawler.Summary, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupted, unwatch := j.watchSignals(cancel)
	defer unwatch()

	c := j.crawler
	c.Store, c.RecapAlongside = state.Store, true
	state.LogTo(c.Logger)
	c.Browser = j.browser
	defer j.browser.Close()
	stopMetrics, err := serveMetrics(j.metrics, c)
	if err != nil {
		state.Abandon()
		return nil, err
	}
	defer stopMetrics()
	c.OnProgress = observed(c.OnProgress, j.screen.progress)
	summary, err := c.Run(ctx, j.seeds...)
	err = explainBrowser(err)
	if summary == nil {
		state.Abandon()
		if interrupted.Load() {
			return nil, exitInterrupted
		}
		return nil, explainMissing(err)
	}
	if j.isFolder {
		// The rules that keep the crawl off other origins are in no file of the user's.
		summary.Rules = slices.DeleteFunc(summary.Rules, func(r crawler.BlockingRule) bool { return !strings.HasPrefix(j.seeds[0], r.Origin+"/") })
	}
	j.screen.summary(summary, j.remarks)

	broke := err != nil && !errors.Is(err, crawler.ErrNothingFetched)
	state.Keep = !j.isFolder && (broke || interrupted.Load() && summary.Queued > 0)
	switch {
	case j.isFolder:
	case errors.Is(err, frontier.ErrDamaged):
		// The same command would fail again, and the error names the way out.
	case state.Keep || summary.Queued > 0 && !state.Temporary:
		j.screen.notice("To go on, run: " + j.resumeCommand(state))
	case summary.Queued > 0 && !j.screen.quiet:
		j.screen.notice("With --state FILE, a later run goes on from here.")
	}
	switch {
	case interrupted.Load():
		return summary, exitInterrupted
	case broke:
		return summary, incomplete(err)
	}
	return summary, statusOf(summary)
}

// observed returns a callback that calls another, which may be nil, and then shows the value to an observer.
func observed[T any](callback func(context.Context, T) error, observe func(T)) func(context.Context, T) error {
	return func(ctx context.Context, value T) (err error) {
		if callback != nil {
			err = callback(ctx, value)
		}
		observe(value)
		return err
	}
}

func statusOf(s *crawler.Summary) error {
	reached := s.Fetched > 0
	for _, seed := range s.Missed {
		reached = reached || seed.Outcome != crawler.Failed || seed.Status/100 == 3 || seed.Status/100 == 4
	}
	switch {
	case s.Parked != nil || s.Outages != nil || s.Missed != nil && !reached:
		return exitIncomplete
	case s.Missed != nil:
		return exitFindings
	}
	return nil
}

// abandonGrace is how long a crawl has to save and end after the second Ctrl-C.
const abandonGrace = 2 * time.Second

// watchSignals lets the first Ctrl-C finish the requests under way, and the second abandon them.
func (j *crawlJob) watchSignals(abandon func()) (interrupted *atomic.Bool, unwatch func()) {
	signals, stop, done := make(chan os.Signal, 2), make(chan struct{}), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup the signal is ignored, and must stay so.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	j.crawler.Stop, interrupted = stop, new(atomic.Bool)
	isSignalled := func() bool {
		select {
		case <-signals:
			return true
		case <-done:
			return false
		}
	}
	go func() {
		if !isSignalled() {
			return
		}
		interrupted.Store(true)
		// Nobody may be reading standard error either.
		go func() {
			j.screen.notice("Finishing the requests under way. Press Ctrl-C again to stop at once.")
			close(stop)
		}()
		if !isSignalled() {
			return
		}
		abandon()
		select {
		case <-done:
		case <-time.After(abandonGrace):
			// A write to a pipe that nobody reads cannot be ended. The state is safe at any moment.
			os.Exit(int(exitInterrupted))
		}
	}()
	return interrupted, func() {
		signal.Stop(signals)
		close(done)
	}
}

var (
	passwordInURL   = regexp.MustCompile(`((?:://)?[^:/@]*:)[^/\\].*@`)
	passwordInQuery = regexp.MustCompile(`(password=)[^&]+`)
	safeInShell     = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
)

// resumeCommand returns the command line again, without its secrets.
func (j *crawlJob) resumeCommand(state *states.State) string {
	words := []string{"mannerbot"}
	for i, word := range j.commandLine {
		previous := j.commandLine[max(i-1, 0)]
		isValueOf := func(flag string) bool { return previous == flag || strings.HasPrefix(word, flag+"=") }
		switch {
		case word == "-" && previous != "--out" && previous != "-o":
			continue // The state has the seeds.
		case isValueOf("--header") && strings.Contains(word, ":"):
			name, _, _ := strings.Cut(word, ":")
			word = name + ": VALUE"
		case isValueOf("--state") || isValueOf("--proxy"):
			word = passwordInQuery.ReplaceAllString(passwordInURL.ReplaceAllString(word, "${1}PASSWORD@"), "${1}PASSWORD")
		}
		words = append(words, word)
	}
	if state.Temporary {
		words = append(words, "--state", state.File)
	}
	for i, word := range words {
		if !safeInShell.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
