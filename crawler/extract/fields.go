package extract

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// maxListBytes ends a list, because nested matches repeat each other's text.
const maxListBytes = 1 << 20

var (
	// A pair in the config arrives as "name: value".
	fieldSyntax     = regexp.MustCompile(`(?s)^\s*([\pL\pN_][\pL\pN_-]*)(\[\])?\s*(?:=|: )(.*)$`)
	attributeSuffix = regexp.MustCompile(`(?s)^(.*[^\\])@([\pL_][\pL\pN_:.-]*)\s*$`)
	// A browser shows nothing in a template, unless that is a shadow root.
	inTemplate = cascadia.MustCompile("template:not([shadowrootmode]) *")
)

// A field is one NAME=SELECTOR.
type field struct {
	name     string
	list     bool
	selector cascadia.Selector
	// attribute is empty for an element's text.
	attribute string
}

type fields []field

func parseFields(definitions []string) (e fields, err error) {
	for _, definition := range definitions {
		parts := fieldSyntax.FindStringSubmatch(definition)
		if parts == nil {
			return nil, fmt.Errorf("the field %q is not NAME=SELECTOR: write it like price=.price or image=img@src", definition)
		}
		f, selector := field{name: parts[1], list: parts[2] != ""}, parts[3]
		if parts := attributeSuffix.FindStringSubmatch(selector); parts != nil {
			selector, f.attribute = parts[1], parts[2]
		}
		f.selector, err = cascadia.Compile(selector)
		if err != nil {
			return nil, fmt.Errorf("the field %s needs a CSS selector, such as h1 or a.next@href, and %q is none: %w",
				f.name, parts[3], err)
		}
		if slices.Contains(e.names(), f.name) {
			return nil, fmt.Errorf("the field %s is named twice: choose another name, or join the selectors with a comma", f.name)
		}
		e = append(e, f)
	}
	return e, nil
}

func (e fields) names() (names []string) {
	for _, f := range e {
		names = append(names, f.name)
	}
	return names
}

// Fields returns the processor that adds fields to each page's record. The logger hears of what it must leave out, and may be nil.
//
// "price=.price" is the text of the first match, "image=img@src" its attribute, and "tags[]=.tag" a list of all matches.
// With no definitions, a stored crawl keeps those that it had.
func Fields(definitions []string, logger *slog.Logger) *process.Processor {
	var parsed fields
	return &process.Processor{
		Name: stored.FieldsName, Settings: &definitions,
		Start: func() (err error) {
			parsed, err = parseFields(definitions)
			return err
		},
		Run: func(ctx context.Context, pass *process.Pass) error {
			return parsed.addTo(ctx, pass, cmp.Or(logger, slog.New(slog.DiscardHandler)))
		},
	}
}

// FieldNames returns the names that the definitions give, or says what is wrong with one.
func FieldNames(definitions []string) ([]string, error) {
	parsed, err := parseFields(definitions)
	return parsed.names(), err
}

// StoredFieldNames is [FieldNames] for the definitions in force: those given, or else those of the stored crawl.
func StoredFieldNames(ctx context.Context, store frontier.Store, definitions []string) ([]string, error) {
	job, err := stored.ReadJob(ctx, store, 0)
	if kept := job.Processors[stored.FieldsName]; kept != nil && len(definitions) == 0 {
		err = stored.Decode(kept.Settings, &definitions)
	}
	if err != nil {
		return nil, err
	}
	return FieldNames(definitions)
}

func (e fields) addTo(ctx context.Context, pass *process.Pass, logger *slog.Logger) error {
	if pass.HTML == nil || e == nil {
		return nil
	}
	document, err := pass.Document(ctx)
	if err != nil {
		logger.WarnContext(ctx, "nothing can be extracted from a page", "url", pass.Record.URL, "why", err)
		return ctx.Err()
	}
	for _, f := range e {
		values, cut := f.values(document)
		if cut {
			logger.WarnContext(ctx, "a list ends after 1 MiB", "url", pass.Record.URL, "field", f.name)
		}
		if values != nil && f.list {
			pass.Record.Set(f.name, values)
		} else if values != nil {
			pass.Record.Set(f.name, values[0])
		}
	}
	return nil
}

func (f field) values(document *goquery.Document) (values []string, cut bool) {
	size := 0
	for _, match := range document.FindMatcher(f.selector).NotMatcher(inTemplate).EachIter() {
		if size > maxListBytes {
			return values, true
		}
		if value, ok := f.value(match); ok {
			values, size = append(values, value), size+len(value)
			if !f.list {
				break
			}
		}
	}
	return values, false
}

func (f field) value(match *goquery.Selection) (string, bool) {
	if f.attribute == "" {
		return content.VisibleText(match.Get(0)), true
	}
	for _, attribute := range match.Get(0).Attr {
		if strings.EqualFold(attribute.Key, f.attribute) {
			return strings.TrimSpace(attribute.Val), true
		}
	}
	return "", false
}
