package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A PageAnswer is what [Checker.Page] adds to a verdict.
type PageAnswer struct {
	// PageRead is false if the verdict rests on robots.txt alone. PageReason then says why, if the page was asked for.
	PageRead   bool   `json:"page_read"`
	PageReason string `json:"page_reason,omitempty"`
	// FetchedAs is the name under which the page was requested, which a server may treat unlike the verdict's agent.
	FetchedAs string `json:"fetched_as,omitempty"`
	Status    int    `json:"status,omitempty"`
	Location  string `json:"location,omitempty"`
	// StandIn names what a 2xx held in place of the page, such as "a login".
	StandIn string `json:"stand_in,omitempty"`
	// NoIndex and Canonical are known only for a 2xx.
	NoIndex   *bool  `json:"noindex,omitempty"`
	Canonical string `json:"canonical,omitempty"`
}

// A page is a reply, and the tags from which each agent takes its own.
type page struct {
	PageAnswer
	tags []robots.Tag
	err  error
}

// readPage makes one request, for a URL that the Gate has read robots.txt for.
func readPage(ctx context.Context, gate *fetch.Gate, typed string) page {
	url, _ := weburl.Typed(typed)
	agent, _, _ := gate.Identity()
	response, err := gate.Get(ctx, string(url), nil)
	if err != nil {
		return page{PageAnswer: PageAnswer{PageReason: whyUnread(err)}, err: err}
	}
	defer response.Body.Close()
	p := page{PageAnswer: PageAnswer{PageRead: true, FetchedAs: agent.Name, Status: response.StatusCode}}
	switch response.StatusCode / 100 {
	case 2:
		body, _ := io.ReadAll(response.Body) // The Gate has it in memory.
		reply := scan.ReadReply(response.Header, body)
		p.tags, p.Canonical = reply.Tags, canonical(url, response.Header, reply)
		p.StandIn = login.StandIn(url, response.Header, body)
	case 3:
		location, _ := url.Location(response.Header) // One that cannot be followed is left out.
		p.Location = string(location)
	}
	return p
}

// canonical returns the URL that an audit would find, or "".
func canonical(url weburl.URL, header http.Header, reply scan.Reply) string {
	inspected := inspect.Page{
		URL: url, Base: url, Header: header, Text: reply.Text, Charset: reply.Charset, Document: reply.Document,
		InScope: func(weburl.URL) bool { return false }, IsRobotsTag: func(string) bool { return false },
	}
	if reply.Document != nil {
		inspected.Base = reply.Document.BaseURL(url, reply.Charset)
	}
	var facts stored.Facts
	if inspect.Read(inspected, &facts); facts.Canonical == "" {
		return ""
	}
	absolute, _ := url.Resolve(facts.Canonical, nil)
	return string(absolute)
}

// answerFor returns what the page says to all bots and to one agent, whether or not the real one heeds it.
func (p page) answerFor(agent robots.Agent) PageAnswer {
	answer := p.PageAnswer
	if p.Status/100 == 2 {
		answer.NoIndex = new(agent.Polite().Directives(p.tags).NoIndex)
	}
	return answer
}

func whyUnread(err error) string {
	if refusal, ok := errors.AsType[*fetch.Refusal](err); ok {
		return fmt.Sprintf("robots.txt closes it to %s, the name that this check asks under", refusal.Verdict.Agent())
	}
	why, _ := fault.Describe(err)
	return why
}

// sentence says what the page answered, or returns "" if it was not asked for.
func (p PageAnswer) sentence() string {
	if p.PageReason != "" {
		return "The page was not read, because " + p.PageReason + "."
	}
	if !p.PageRead {
		return ""
	}
	status := strings.TrimSpace(fmt.Sprint(p.Status, " ", http.StatusText(p.Status)))
	answers := fmt.Sprintf("Asked as %s, the page answers %s", p.FetchedAs, status)
	switch {
	case p.Location != "":
		return answers + " and leads to " + p.Location + ", which was not checked."
	case p.StandIn != "":
		return answers + ", but with " + p.StandIn + " in its place."
	case p.NoIndex == nil:
		return answers + "."
	}
	index, canonical := "does not say noindex", "names no canonical URL"
	if *p.NoIndex {
		index = "says noindex"
	}
	if p.Canonical != "" {
		canonical = "names " + p.Canonical + " as canonical"
	}
	return answers + ", " + index + ", and " + canonical + "."
}
