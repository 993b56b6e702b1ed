package main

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
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A pageAnswer is what "check --page" adds to a row.
type pageAnswer struct {
	// PageRead is false if the row rests on robots.txt alone. PageReason then says why, if the page was asked for.
	PageRead   bool   `json:"page_read"`
	PageReason string `json:"page_reason,omitempty"`
	// FetchedAs is the name under which the page was requested, which a server may treat unlike the row's agent.
	FetchedAs string `json:"fetched_as,omitempty"`
	Status    int    `json:"status,omitempty"`
	Location  string `json:"location,omitempty"`
	// NoIndex and Canonical are known only for a 2xx.
	NoIndex   *bool  `json:"noindex,omitempty"`
	Canonical string `json:"canonical,omitempty"`
}

// A checkedPage is a reply, and the tags from which each agent takes its own.
type checkedPage struct {
	pageAnswer
	tags []robots.Tag
}

// readPage makes one request. It follows no redirect, since the target has a verdict of its own.
func readPage(ctx context.Context, gate *fetch.Gate, typed string) (checkedPage, error) {
	url, err := weburl.Typed(typed)
	if err != nil {
		return checkedPage{}, err
	}
	response, err := gate.Get(ctx, string(url), nil)
	if err != nil {
		return checkedPage{}, err
	}
	defer response.Body.Close()
	page := checkedPage{pageAnswer: pageAnswer{PageRead: true, FetchedAs: gate.Agent, Status: response.StatusCode}}
	switch response.StatusCode / 100 {
	case 2:
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return checkedPage{}, err
		}
		page.readContent(url, response.Header, body)
	case 3:
		location, _ := url.Location(response.Header) // One that cannot be followed is left out.
		page.Location = string(location)
	}
	return page, nil
}

// readContent finds the tags, and the canonical URL as an audit does.
func (p *checkedPage) readContent(url weburl.URL, header http.Header, body []byte) {
	p.tags = robots.HeaderTags(header)
	page := inspect.Page{
		URL: url, Base: url, Header: header,
		InScope: func(weburl.URL) bool { return false }, IsRobotsTag: func(string) bool { return false },
	}
	if mediaType := scan.MediaType(header, body); scan.IsHTML(mediaType) {
		page.Text, page.Charset = scan.Page(header, body)
		page.Document = &scan.Document{WantResources: true}
		page.Document.Read(page.Text)
		for _, meta := range page.Document.Metas {
			p.tags = append(p.tags, robots.Tag{Name: meta.Name, Content: meta.Content})
		}
		if base, err := url.Resolve(page.Document.Base, page.Charset); err == nil {
			page.Base = base
		}
	}
	var facts stored.Facts
	inspect.Read(page, &facts)
	if canonical, err := url.Resolve(facts.Canonical, nil); err == nil && facts.Canonical != "" {
		p.Canonical = string(canonical)
	}
}

// answerFor returns what the page says to all bots and to one agent, whether or not the real one heeds it.
func (p checkedPage) answerFor(agent robots.Agent) pageAnswer {
	answer := p.pageAnswer
	if p.Status/100 == 2 {
		answer.NoIndex = new(agent.Polite().Directives(p.tags).NoIndex)
	}
	return answer
}

// whyUnread puts the failure of readPage in a clause.
func whyUnread(err error) string {
	if refusal, ok := errors.AsType[*fetch.Refusal](err); ok {
		return fmt.Sprintf("robots.txt closes it to %s, the name that this check asks under (give one --agent that may fetch it)",
			refusal.Verdict.Agent())
	}
	why, _ := fault.Describe(err)
	return why
}

// sentence says what the page answered, or returns "" if it was not asked for.
func (p pageAnswer) sentence() string {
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
