package web

import (
	"cmp"
	"context"
	"errors"

	"github.com/mannerbot/mannerbot/crawler/check"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

var errNotOwner = errors.New("a real bot's name may be used only on a site of your own: say that it is yours")

// A site has either a Live file, or a Problem that says why not.
type site struct {
	Origin  string    `json:"site"`
	Page    string    `json:"page"`
	Live    *liveFile `json:"live"`
	Problem string    `json:"problem"`
}

type liveFile struct {
	Status   int            `json:"status"`
	Body     []byte         `json:"body"`
	Text     string         `json:"text"`
	Findings []lint.Finding `json:"findings"`
}

func (v *visitor) readSite(ctx context.Context, r struct{ Address string }) (site, error) {
	url, err := weburl.Typed(r.Address)
	if err != nil {
		return site{}, err
	}
	s := site{Origin: url.Origin(), Page: url.Path()}
	if s.Page == "/robots.txt" {
		s.Page = "/"
	}
	host, err := v.begin(ctx, s.Origin)
	if err != nil {
		return s, err
	}
	defer v.end(host)
	gate := v.gate("", longestBackoff)
	defer gate.CloseIdleConnections()
	if reply, err := gate.Robots(ctx, string(url)); err != nil {
		s.Problem = sentence(err)
	} else {
		host.rules = reply
		s.Live = &liveFile{reply.Status, reply.Body, asTyped(reply.Body), lint.CheckReply(s.Origin+"/robots.txt", reply)}
	}
	return s, nil
}

type askRequest struct {
	place
	Bot   string
	Owner bool
}

// ask does what "check --page" does.
func (v *visitor) ask(ctx context.Context, r askRequest) (check.Verdict, error) {
	if !r.Owner {
		return check.Verdict{}, errNotOwner
	}
	agent, agentErr := robots.NewAgent(r.Bot)
	path, err := r.path()
	if err := cmp.Or(agentErr, err); err != nil {
		return check.Verdict{}, err
	}
	host, err := v.begin(ctx, r.Site, agent.Name)
	if err != nil {
		return check.Verdict{}, err
	}
	defer v.end(host)
	checker := &check.Checker{
		Gate: v.gate(agent.Name, longestDelay), Second: v.gate("", longestDelay), Agents: []robots.Agent{agent}, Page: true,
	}
	defer checker.Gate.CloseIdleConnections()
	defer checker.Second.CloseIdleConnections()
	verdicts, err := checker.Check(ctx, r.Site+path)
	if err != nil {
		return check.Verdict{}, err
	}
	return verdicts[0], nil
}
