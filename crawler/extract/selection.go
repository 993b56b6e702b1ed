package extract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/document"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// maxRowsBytes ends a page's rows, because nested matches repeat each other's text.
const maxRowsBytes = 16 << 20

var errCut = errors.New("a list ends after 1 MiB, and a page's rows after 16 MiB")

// A Selection says what to take from each web page, by CSS selectors.
type Selection struct {
	// Fields are definitions: "price=.price" is the text of the first match, "image=img@src" its attribute,
	// and "tags[]=.tag" a list of all matches. They go to the record's Fields.
	Fields []string `json:"fields,omitempty"`
	// Rows, if not empty, makes each of its matches one of the record's Rows. The Fields are then found within each,
	// and "link=@href" is an attribute of the match itself. Without Fields, a row has its text as "text".
	Rows string `json:"rows,omitempty"`
}

// MarshalJSON writes mere fields as a list, which is how every format of state has them.
func (s Selection) MarshalJSON() ([]byte, error) {
	type whole Selection
	if s.Rows == "" {
		return json.Marshal(s.Fields)
	}
	return json.Marshal(whole(s))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Selection) UnmarshalJSON(data []byte) error {
	type whole Selection
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &s.Fields)
	}
	return json.Unmarshal(data, (*whole)(s))
}

// IsZero reports whether nothing is selected.
func (s Selection) IsZero() bool { return len(s.Fields) == 0 && s.Rows == "" }

// Stored returns the selection of a stored crawl, which may be zero.
func Stored(ctx context.Context, store frontier.Store) (s Selection, err error) {
	job, err := stored.ReadJob(ctx, store, 0)
	if kept := job.Processors[stored.FieldsName]; err == nil && kept != nil {
		err = stored.Decode(kept.Settings, &s)
	}
	return s, err
}

// Processor returns the processor that adds the selection to each page's record. If that is zero, a stored crawl keeps its own.
// The logger hears of what must be left out, and may be nil.
func (s Selection) Processor(logger *slog.Logger) *process.Processor {
	var selector *Selector
	return &process.Processor{
		Name: stored.FieldsName, Settings: &s,
		Start: func() (err error) {
			selector, err = s.Compile()
			return err
		},
		Run: func(ctx context.Context, pass *process.Pass) error {
			if pass.HTML == nil || s.IsZero() {
				return nil
			}
			page, err := pass.Document(ctx)
			if err == nil {
				err = selector.add(&pass.Record, page.Get(0))
			}
			if err != nil && logger != nil {
				logger.WarnContext(ctx, "not all can be extracted from a page", "url", pass.Record.URL, "why", err)
			}
			return ctx.Err()
		},
	}
}

// A Selector is a compiled [Selection]. It is safe for concurrent use.
type Selector struct {
	fields fields
	rows   cascadia.Selector
}

// Compile says what is wrong with a selection, if anything is.
func (s Selection) Compile() (*Selector, error) {
	var rows cascadia.Selector
	var err error
	if s.Rows != "" {
		if rows, err = cascadia.Compile(s.Rows); err != nil {
			return nil, fmt.Errorf("rows need a CSS selector, such as .card or tbody tr, and %q is none: %w", s.Rows, err)
		}
		if len(s.Fields) == 0 {
			s.Fields = []string{"text="}
		}
	}
	fields, err := parseFields(s.Fields, rows != nil)
	return &Selector{fields, rows}, err
}

// Names returns those of the fields, in their order.
func (s *Selector) Names() []string { return s.fields.names() }

// AddTo selects anew from the Body or DOM of a web page's record. After an error the record has what could be found.
func (s *Selector) AddTo(r *process.Record) error {
	source := document.Source{URL: r.URL, Header: r.Header, Body: r.Body, DOM: r.DOM}
	if source.Kind() != document.HTML {
		return nil
	}
	page, err := source.Parse()
	if err != nil {
		return err
	}
	return s.add(r, page)
}

func (s *Selector) add(r *process.Record, page *html.Node) (err error) {
	scopes, room := []*html.Node{page}, maxRowsBytes
	if r.Rows = nil; s.rows != nil {
		scopes = shownMatches(page, s.rows)
	}
	for _, scope := range scopes {
		found, size, isCut := s.fields.within(scope)
		if isCut {
			err = errCut
		}
		if s.rows == nil {
			for name, value := range found {
				r.Set(name, value)
			}
		} else if room -= size; room < 0 {
			return errCut
		} else {
			r.Rows = append(r.Rows, found)
		}
	}
	return err
}
