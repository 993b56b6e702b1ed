package main

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// maxListBytes ends a list, because nested matches repeat each other's text.
const maxListBytes = 1 << 20

var (
	// A pair in the config arrives as "name: value".
	extractSyntax   = regexp.MustCompile(`(?s)^\s*([\pL\pN_][\pL\pN_-]*)(\[\])?\s*(?:=|: )(.*)$`)
	attributeSuffix = regexp.MustCompile(`(?s)^(.*[^\\])@([\pL_][\pL\pN_:.-]*)\s*$`)
	// A browser shows nothing in a template, unless that is a shadow root.
	inTemplate = cascadia.MustCompile("template:not([shadowrootmode]) *")
)

// A field is one --extract.
type field struct {
	name     string
	list     bool
	selector cascadia.Selector
	// attribute is empty for an element's text.
	attribute string
}

// An extractor adds fields to the records of pages.
type extractor []field

func newExtractor(flags []string) (e extractor, err error) {
	for _, flag := range flags {
		parts := extractSyntax.FindStringSubmatch(flag)
		if parts == nil {
			return nil, fmt.Errorf("--extract %q is not NAME=SELECTOR: write it like price=.price or image=img@src", flag)
		}
		f, selector := field{name: parts[1], list: parts[2] != ""}, parts[3]
		if parts := attributeSuffix.FindStringSubmatch(selector); parts != nil {
			selector, f.attribute = parts[1], parts[2]
		}
		f.selector, err = cascadia.Compile(selector)
		if err != nil {
			return nil, fmt.Errorf("--extract %s needs a CSS selector, such as h1 or a.next@href, and %q is none: %w",
				f.name, parts[3], err)
		}
		if slices.Contains(e.names(), f.name) {
			return nil, fmt.Errorf("--extract names %s twice: choose another name, or join the selectors with a comma", f.name)
		}
		e = append(e, f)
	}
	return e, nil
}

func (e extractor) names() (names []string) {
	for _, f := range e {
		names = append(names, f.name)
	}
	return names
}

// onPage returns the crawler's callback, or nil if there is nothing to extract.
func (e extractor) onPage(logger *slog.Logger) func(context.Context, *crawler.Page) error {
	if e == nil {
		return nil
	}
	return func(ctx context.Context, page *crawler.Page) error {
		if page.ContentType != "text/html" && page.ContentType != "application/xhtml+xml" {
			return nil
		}
		document, err := page.Document()
		if err != nil {
			logger.WarnContext(ctx, "nothing can be extracted from a page", "url", page.URL, "why", err)
			return nil
		}
		for _, f := range e {
			values, cut := f.values(document)
			if cut {
				logger.WarnContext(ctx, "a list ends after 1 MiB", "url", page.URL, "field", f.name)
			}
			if values != nil && f.list {
				page.Set(f.name, values)
			} else if values != nil {
				page.Set(f.name, values[0])
			}
		}
		return nil
	}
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

// keptExtraction returns the --extract flags that a crawl was last given.
func keptExtraction(job stored.Job) []string {
	if job.Extraction == nil {
		return nil
	}
	return job.Extraction.Fields
}

// keepExtraction stores the flags for later runs. The time tells a refresh which pages it must read again.
func keepExtraction(ctx context.Context, store frontier.Store, flags []string) error {
	amendment := stored.Job{Extraction: &stored.Extraction{Fields: flags, Since: time.Now().Truncate(time.Millisecond)}}
	_, err := store.Commit(ctx, []frontier.Update{{Job: [][]byte{stored.Encode(amendment)}}})
	return err
}
