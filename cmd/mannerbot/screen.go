package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

const (
	// Without a terminal, progress is a line this often, and a wait is mentioned if it is at least longWait.
	progressEvery = 30 * time.Second
	longWait      = 3 * time.Second
	// The bar has barSteps steps and, with its margins, takes barColumns columns.
	barSteps, barColumns = 1000, 20
)

// A screen is standard error during a crawl: a live line on a terminal, plain lines elsewhere, or JSON.
type screen struct {
	// isAudit is set if findings follow the summary.
	isAudit bool

	stderr      io.Writer
	logger      *slog.Logger
	json, quiet bool
	// whyNoRequest is said if a stored crawl has nothing queued.
	whyNoRequest string

	// mu keeps other writes to the terminal out of the live line.
	mu  sync.Mutex
	bar *progressbar.ProgressBar // nil if there is no live line

	// These belong to the goroutine that reports progress.
	began, printed time.Time
	mentioned      string
}

func newScreen(stderr io.Writer, json, quiet, verbose bool) *screen {
	s := &screen{stderr: stderr, json: json, quiet: quiet}
	if !json && !quiet && terminalWidth(stderr) > 0 {
		s.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(stderr), progressbar.OptionSetWidth(10),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	options := &slog.HandlerOptions{Level: slog.LevelWarn}
	switch {
	case verbose:
		options.Level = slog.LevelDebug
	case json && !quiet:
		options.Level = slog.LevelInfo
	}
	var handler slog.Handler = slog.NewTextHandler(s.above(stderr), options)
	if json {
		handler = slog.NewJSONHandler(stderr, options)
	}
	s.logger = slog.New(warningSentences{handler, s})
	return s
}

// warningSentences is a log handler that gives a person the library's warnings as sentences, and names a setting by its flag.
type warningSentences struct {
	slog.Handler
	screen *screen
}

func (h warningSentences) Handle(ctx context.Context, record slog.Record) error {
	sentence, isPlain := record.Message, !h.screen.json && record.Level == slog.LevelWarn
	for attribute := range record.Attrs {
		if r, ok := attribute.Value.Any().(crawler.Replacement); ok {
			h.screen.notice(explainReplacement(r))
			return nil
		}
		sentence += ": " + attribute.Value.String()
	}
	if !isPlain {
		return h.Handler.Handle(ctx, record)
	}
	h.screen.notice("Warning: " + sentence + ".")
	return nil
}

// above returns a writer that clears the live line before it writes to a terminal.
func (s *screen) above(w io.Writer) io.Writer {
	if s.bar == nil || terminalWidth(w) == 0 {
		return w
	}
	return clearing{s, w}
}

type clearing struct {
	screen *screen
	w      io.Writer
}

func (c clearing) Write(p []byte) (int, error) {
	c.screen.mu.Lock()
	defer c.screen.mu.Unlock()
	_ = c.screen.bar.Clear() // The write reports a terminal that is gone.
	return c.w.Write(p)
}

func (s *screen) notice(message string) {
	if s.json {
		s.logger.Warn(message)
	} else {
		say(s.above(s.stderr), "%s", message)
	}
}

func (s *screen) progress(p crawler.Progress) {
	if s.began.IsZero() {
		s.began, s.printed = time.Now(), time.Now()
		if !s.quiet && p.Queued == 0 && p.Done() > 0 {
			s.notice(s.whyNoRequest)
		}
	}
	if s.quiet {
		return
	}
	shortest := longWait
	if s.bar != nil && s.mentioned == "" {
		// The live line may have no room for the reason, so a terminal is told of the first wait, however short.
		shortest = time.Nanosecond
	}
	if w := p.Waiting; w != nil && time.Until(w.Until) >= shortest && s.mentioned != w.Host+w.Why {
		s.mentioned = w.Host + w.Why
		s.notice("Waiting for " + w.Host + ": " + w.Why + ".")
	}
	switch {
	case s.bar != nil:
		s.draw(p)
	case time.Since(s.printed) < progressEvery:
	case s.json:
		s.printed = time.Now()
		s.logger.Info("progress", totalsAttributes(p.Totals)...)
	default:
		s.printed = time.Now()
		s.notice(strings.Join(s.describe(p), ""))
	}
}

func (s *screen) draw(p crawler.Progress) {
	clauses := s.describe(p)
	if w := p.Waiting; w != nil && time.Until(w.Until) > 0 {
		clauses = append(clauses, fmt.Sprintf("; waiting %.0fs", math.Ceil(time.Until(w.Until).Seconds())), ": "+plain.Text(w.Why))
	}
	line, room := "", terminalWidth(s.stderr)-barColumns
	for _, clause := range clauses {
		if utf8.RuneCountInString(line+clause) > room {
			break
		}
		line += clause
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bar.Describe(line)
	// A full bar would finish, and draw no more.
	_ = s.bar.Set((barSteps - 1) * p.Done() / max(p.Done()+p.Queued, 1))
}

// describe returns a line in clauses, of which a narrow terminal shows the first.
func (s *screen) describe(p crawler.Progress) []string {
	clauses := []string{fmt.Sprintf("%d done, %d queued", p.Done(), p.Queued), fmt.Sprintf(", %d blocked, %d failed", p.Blocked, p.Failed)}
	if rate := float64(p.Done()-p.Earlier) / time.Since(s.began).Seconds(); rate > 0 {
		left := time.Duration(float64(p.Queued)/rate) * time.Second
		clauses = append(clauses, fmt.Sprintf(", %.1f/s", rate), fmt.Sprintf(", %s left", left))
	}
	return clauses
}

func totalsAttributes(t crawler.Totals) []any {
	return []any{
		"fetched", t.Fetched, "redirect", t.Redirects, "blocked", t.Blocked, "skipped", t.Skipped, "failed", t.Failed, "queued", t.Queued,
	}
}
