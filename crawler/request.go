package crawler

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A Request is a URL to queue, with how to ask for it and what to remember with it. All of it is stored with the crawl,
// so a password belongs in [Crawler.Login] or [Crawler.Header].
//
// A crawl makes each request once. Two are the same if their URL, Method, body, Label and SaveAs are, and then the first counts.
type Request struct {
	// URL may be relative to the page that queues it.
	URL string
	// Method is GET if it is empty, or POST if there is a Form or a Body. One that is not idempotent is sent at most once.
	// If a run ends while it is under way, its record says that the outcome is unknown.
	Method string
	// Header is sent to the URL's origin, and not on to another that it redirects to.
	Header http.Header
	// Form is sent as a browser sends one: in the query for GET, and otherwise as the body.
	Form url.Values
	Body []byte

	// Label and Data come back on the [Page], through redirects and restarts. encoding/json must be able to write Data.
	Label string
	Data  any
	// Priority puts the request before those of its host that have a lower one. Links have zero.
	Priority int
	// SaveAs streams the reply to a file of this name under [Crawler.Downloads], in place of Page.Body.
	SaveAs string
}

func (r *Request) priority() int {
	return min(max(r.Priority, -schedule.MaxPriority), schedule.MaxPriority)
}

func (r *Request) sendsFormInQuery() bool {
	return r.Form != nil && (strings.EqualFold(r.Method, http.MethodGet) || strings.EqualFold(r.Method, http.MethodHead))
}

// address returns the URL, with a form that goes in the query.
func (r *Request) address() string {
	if !r.sendsFormInQuery() {
		return r.URL
	}
	address, _, _ := strings.Cut(r.URL, "#")
	address, _, _ = strings.Cut(address, "?")
	return address + "?" + r.Form.Encode()
}

// task checks the request, and returns all of it but its URL and priority.
func (r *Request) task() (task stored.Task, err error) {
	asked := stored.Request{Method: strings.ToUpper(r.Method), Header: canonical(r.Header), Body: r.Body, Label: r.Label, SaveAs: r.SaveAs}
	switch {
	case r.Form != nil && r.Body != nil:
		return task, errors.New("a request has both a Form and a Body: give one")
	case r.Method != "" && !httpguts.ValidHeaderFieldName(r.Method):
		return task, fmt.Errorf("%q is not an HTTP method", r.Method)
	case r.SaveAs != "" && (!filepath.IsLocal(r.SaveAs) || filepath.Clean(r.SaveAs) == "."):
		return task, fmt.Errorf("SaveAs %q names no file in the folder for downloads: give a relative name that stays inside it", r.SaveAs)
	case r.Form != nil && !r.sendsFormInQuery():
		asked.Body = []byte(r.Form.Encode())
		asked.Header = overlay(http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, asked.Header)
	}
	if asked.Method == "" && (r.Form != nil || r.Body != nil) {
		asked.Method = http.MethodPost
	}
	if asked.Method == http.MethodGet {
		asked.Method = ""
	}
	if r.Data != nil {
		asked.Data, err = json.Marshal(r.Data)
		if err != nil {
			return task, fmt.Errorf("a request's Data cannot be stored: %w", err)
		}
	}
	if r.SaveAs != "" {
		task.Kind = stored.Download
	}
	if string(stored.Encode(asked)) != "{}" {
		task.Request = &asked
	}
	return task, checkHeader(r.Header)
}
