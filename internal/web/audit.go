package web

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/report"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// ownersAgents are the names that an audit also uses on a site that is the user's own.
var ownersAgents = []string{"Mediapartners-Google", "Googlebot", "GPTBot"}

// An auditor runs one audit at a time, apart from any request, and keeps the last result.
type auditor struct {
	visitor *visitor
	running sync.WaitGroup

	mu     sync.Mutex
	state  auditState
	cancel context.CancelFunc
	result *audit.Result
}

type auditRequest struct {
	Site     string
	Owner    bool
	Draft    *string
	MaxPages int
}

// auditState is described in page/visits.js.
type auditState struct {
	State    string `json:"state"`
	Site     string `json:"site"`
	ByDraft  bool   `json:"byDraft"`
	Visited  int    `json:"visited"`
	Expected int    `json:"expected"`
	Waiting  string `json:"waiting"`
	Stopped  bool   `json:"stopped"`
	Problem  string `json:"problem"`
	Answer   string `json:"answer"`
	Reason   string `json:"reason"`
	ToMend   int    `json:"toMend"`
}

// change alters the state under the lock, and returns it.
func (a *auditor) change(alter func(*auditState)) auditState {
	a.mu.Lock()
	defer a.mu.Unlock()
	alter(&a.state)
	return a.state
}

func (a *auditor) look(context.Context, struct{}) (auditState, error) {
	return a.change(func(*auditState) {}), nil
}

func (a *auditor) stop(context.Context, struct{}) (auditState, error) {
	return a.change(func(s *auditState) {
		if s.State == "running" {
			s.State, s.Stopped = "stopping", true
			a.cancel()
		}
	}), nil
}

// start begins an audit, which ends with the context at the latest.
func (a *auditor) start(ctx context.Context, r auditRequest) (auditState, error) {
	var otherAgents []string
	if r.Owner {
		otherAgents = ownersAgents
	}
	host, err := a.visitor.begin(ctx, r.Site, otherAgents...)
	if err != nil {
		return auditState{}, err
	}
	settings := a.visitor.settings
	bot := crawler.Crawler{
		Contact: settings.Contact, Delay: settings.Delay, Timeout: settings.Timeout, Proxy: settings.Proxy, Resolve: settings.Resolve,
		OtherAgents: otherAgents, MaxPages: r.MaxPages,
		OnProgress: func(_ context.Context, p crawler.Progress) error {
			a.progress(p, r.MaxPages)
			return nil
		},
	}
	var options audit.Options
	if r.Draft != nil {
		options.Draft = []byte(*r.Draft)
	}
	ctx, cancel := context.WithCancel(ctx)
	state := a.change(func(s *auditState) {
		*s, a.cancel = auditState{State: "running", Site: r.Site, ByDraft: r.Draft != nil, Expected: 1}, cancel
	})
	a.running.Go(func() {
		defer a.visitor.end(host)
		defer cancel()
		a.finish(audit.Crawl(ctx, bot, options, r.Site))
	})
	return state, nil
}

func (a *auditor) progress(p crawler.Progress, maxPages int) {
	a.change(func(s *auditState) {
		s.Visited, s.Waiting = p.Done(), ""
		s.Expected = max(min(p.Done()+p.Queued, maxPages), p.Done(), 1)
		if wait := p.Waiting; wait != nil && time.Until(wait.Until) > 2*time.Second {
			s.Waiting = fmt.Sprintf("Waiting %s: %s.", time.Until(wait.Until).Round(time.Second), wait.Why)
		}
	})
}

func (a *auditor) finish(result *audit.Result, err error) {
	a.change(func(s *auditState) {
		if err != nil && (result == nil || !s.Stopped) {
			s.Problem = sentence(err)
		}
		if result == nil {
			s.State = "failed"
			return
		}
		a.result = result
		s.State, s.Answer, s.Reason = "done", result.AdSense.Answer, result.AdSense.Reason
		for _, f := range result.Findings {
			if f.Level != lint.Note {
				s.ToMend++
			}
		}
	})
}

func (a *auditor) serveReport(w http.ResponseWriter, _ *http.Request) {
	a.mu.Lock()
	result := a.result
	a.mu.Unlock()
	if result == nil {
		http.Error(w, "No audit has ended yet.", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = report.HTML(w, result) // It fails only if the browser has left.
}
