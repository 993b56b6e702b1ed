package crawler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// This file tells a page that could not be drawn from one that has changed. Many whole pages have a broken widget,
// a script that throws or a call that is refused, so what counts is how this drawing compares with the last.

const drawingName = "render"

// A drawing is what is stored of how a page was rendered.
type drawing struct {
	Words   int  `json:"words,omitempty"`
	IsEmpty bool `json:"empty,omitempty"`
	// Troubles counts what went wrong.
	Troubles int `json:"troubles,omitempty"`
	// Answered has an id for each path of its own site that gave its scripts what they asked for.
	Answered []uint32 `json:"answered,omitempty"`
}

func pathID(url string) uint32 {
	path, _, _ := strings.Cut(url, "?")
	return uint32(xxhash.Sum64String(path)) //nolint:gosec // Half of the hash is enough for one page's requests.
}

// troublesOf returns a clause for each thing that went wrong, the likeliest cause first.
func troublesOf(rendered *rendering.Result) (troubles []string) {
	for _, failure := range rendered.Failed {
		troubles = append(troubles, failure.Why)
	}
	for _, url := range rendered.Blocked {
		troubles = append(troubles, "robots.txt forbids "+url)
	}
	if rendered.Incomplete != "" && !slices.Contains(troubles, rendered.Incomplete) {
		troubles = append(troubles, rendered.Incomplete)
	}
	if rendered.ScriptError != "" {
		troubles = append(troubles, "a script failed: "+rendered.ScriptError)
	}
	return troubles
}

// judge ends the visit of a page that must be tried again, or whose last content must stay. Otherwise it notes the drawing.
func (r *renderer) judge(ctx context.Context, v *visit, rendered *rendering.Result, scripts *scriptRequests) error {
	troubles := troublesOf(rendered)
	now := drawing{Words: inspect.Words(rendered.DOM), IsEmpty: rendered.DOM == nil || inspect.NeedsScripts(rendered.DOM), Troubles: len(troubles)}
	for _, url := range scripts.answered {
		if isSameSite(weburl.URL(url), v.url) {
			now.Answered = append(now.Answered, pathID(url))
		}
	}
	slices.Sort(now.Answered)
	now.Answered = slices.Compact(now.Answered)
	last, err := v.lastDrawing()
	if err != nil {
		return err
	}

	// missed is the first request that the page surely needed. Data that is gone is news about the page itself.
	var missed *rendering.Failure
	for _, failure := range slices.Backward(rendered.Failed) {
		wasAnswered := last != nil && (failure.IsPassing || slices.Contains(last.Answered, pathID(failure.URL)))
		isOwn := isSameSite(weburl.URL(failure.URL), v.url) && !httpstatus.IsGone(failure.Status)
		if (now.IsEmpty || wasAnswered && isOwn) && (missed == nil || failure.IsPassing || !missed.IsPassing) {
			missed = &failure
		}
	}
	why := ""
	if missed != nil {
		why = missed.Why
	} else if troubles != nil && (now.IsEmpty || last != nil && now.Troubles > last.Troubles && 2*now.Words < last.Words) {
		why = troubles[0]
	}
	isPassing := missed != nil && missed.IsPassing
	isRefused := missed != nil && httpstatus.IsRefusal(missed.Status) && isSameSite(weburl.URL(missed.URL), v.url)
	var refusal login.Refusal
	if isRefused {
		refusal = login.Refusal{Why: why, IsSure: true}
	}
	if err := r.logins.noteCalls(ctx, v, scripts.witness, refusal); err != nil || v.ending != undecided {
		return err
	}

	switch wouldLose := why != "" && last != nil; {
	case isPassing && (wouldLose || v.mayRetry() && v.task.Attempt.Tries+1 < maxTries):
		v.useUpTry("it could not be rendered: " + why)
		return nil
	case wouldLose && !r.acceptsLosses:
		v.failForNow("it could not be rendered: " + why)
		if isRefused {
			v.pass.Err = rendering.ErrRefused
		}
		return v.SetFactsOf(drawingName, last)
	}
	v.NeedsRetry = missed != nil && now.IsEmpty && (isPassing || missed.Status == 0) && v.mayRetry()
	rendered.Incomplete = cmp.Or(rendered.Incomplete, why)
	return v.SetFactsOf(drawingName, &now)
}

// lastDrawing returns that of the page's stored content, or nil if there is none to lose.
func (v *visit) lastDrawing() (*drawing, error) {
	if v.earlier == nil || !v.earlier.Record.Rendered || !v.earlier.Record.HasContent() {
		return nil, nil
	}
	// Up to format 2 a state has only the text.
	last := drawing{Words: len(strings.Fields(v.earlier.Record.Text))}
	if err := v.earlier.FactsOf(drawingName, &last); err != nil || last.IsEmpty {
		return nil, err
	}
	return &last, nil
}
