package web

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/check"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A file is the robots.txt in the editor. Live is nil if it was pasted, and Edit is nil until the owner changes it.
type file struct {
	Edit *string
	Live []byte
}

func (f file) body() []byte {
	if f.Edit != nil {
		return []byte(*f.Edit)
	}
	return f.Live
}

func (f file) differsFromLive() bool { return f.Edit != nil && f.Live != nil }

// A place is a page as the owner typed it. Site is an origin, or empty if the file was pasted.
type place struct{ Site, Page string }

// path returns the page's path with its query, in its own spelling, on which Google's verdict depends.
func (p place) path() (string, error) {
	typed, _, _ := strings.Cut(strings.TrimSpace(p.Page), "#")
	scheme, rest, hasScheme := strings.Cut(typed, "://")
	if !hasScheme || strings.ContainsAny(scheme, "/?") {
		rest, hasScheme = typed, false
	}
	end := strings.IndexAny(rest+"/", "/?")
	host, path := rest[:end], "/"+strings.TrimPrefix(rest[end:], "/")
	isSite := host != "" && strings.HasSuffix(p.Site, "//"+strings.ToLower(host))
	if !hasScheme && !isSite && (!strings.Contains(host, ".") || !strings.HasPrefix(rest[end:], "/")) {
		return "/" + strings.TrimPrefix(typed, "/"), nil
	}
	url, err := weburl.Typed(typed)
	if err == nil && p.Site != "" && url.Origin() != p.Site && (hasScheme || !isSite) {
		err = fmt.Errorf("that page is on %s, which has a robots.txt of its own: check it at the top of this page", url.Origin())
	}
	return path, err
}

type judgeRequest struct {
	file
	place
}

// A judgement is what "lint" and "check --robots" say. Each list of verdicts has one for each of [robots.Agents].
type judgement struct {
	Findings []lint.Finding `json:"findings"`
	Mendable bool           `json:"mendable"`
	Page     string         `json:"page"`
	// Problem says why the page has no verdicts.
	Problem  string          `json:"problem"`
	Verdicts []check.Verdict `json:"verdicts"`
	Live     []check.Verdict `json:"live"`
	Home     []check.Verdict `json:"home"`
}

func judge(ctx context.Context, r judgeRequest) (j judgement, err error) {
	body := r.body()
	j.Findings, j.Mendable = lint.Check("", body), !bytes.Equal(lint.FixFor(r.Site, body), body)
	checker := &check.Checker{Agents: robots.Agents(), File: robots.Parse(body)}
	if j.Home, err = checker.Check(ctx, "/"); err != nil {
		return j, err
	}
	if j.Page, err = r.path(); err != nil {
		j.Problem = sentence(err)
		return j, nil
	}
	if j.Verdicts, err = checker.Check(ctx, j.Page); err != nil || !r.differsFromLive() {
		return j, err
	}
	j.Live, err = (&check.Checker{Agents: robots.Agents(), File: robots.Parse(r.Live)}).Check(ctx, j.Page)
	return j, err
}
