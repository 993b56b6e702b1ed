package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/convert"
	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/robots"
)

// A recordWriter takes each record through these steps: withhold, count, select, make its text, write.
// It begins the output when the first record or flush comes.
type recordWriter struct {
	out     destination
	format  output.Format
	options output.Options
	// purposes also hold for the records that were stored before they were named.
	purposes []string
	// reuseText is set if the crawl makes text as this output wants it, as it has for the pages that it fetched from textSince on.
	reuseText bool
	textSince time.Time
	// sawNewText is set once a record has come with text that was made after the output was opened.
	opened     time.Time
	sawNewText bool
	digest     digest

	writer output.Writer
	queue  *convert.Queue
	// fault is the first error, after which nothing more is written.
	fault error
}

func (f *recordFlags) open(cmd *cobra.Command, stdout io.Writer, warn func(string)) (_ *recordWriter, err error) {
	format := f.chosen(cmd)
	if err := f.check(format); err != nil {
		return nil, err
	}
	w := &recordWriter{format: format, options: output.Options{File: f.out, Warn: warn}, opened: time.Now().Truncate(time.Millisecond)}
	w.options.Features.Changes = f.changes
	if format.Stream == nil || isFolder(f.out) {
		w.out, err = openOutFolder(f.out)
	} else {
		w.out, err = openOut(f.out, stdout, inputFiles(cmd)...)
	}
	if err != nil {
		return nil, err
	}
	if f.format == "" && !isStdout(f.out) && !hasExtension(f.out, format.Extensions...) {
		warn(defaultFormatNotice(f.out, format.Name))
	}
	return w, nil
}

// useText sets how the output's text is made. The crawl's own text has been made as given since that time.
func (w *recordWriter) useText(wanted, given textSettings, since time.Time) error {
	if w.format.Markdown {
		wanted.format = string(content.Markdown)
	} else if w.format.Bodies {
		wanted.format = "" // A copy of the replies has no place for it.
	}
	selectors, err := wanted.selectors()
	if err != nil {
		return err
	}
	w.reuseText, w.textSince = wanted.equal(given), since
	w.options.Features.Text = wanted.format != ""
	w.queue = convert.NewQueue(content.Format(wanted.format), selectors, w.emit)
	return nil
}

// needsBodies reports whether the output cannot be made from the records alone.
func (w *recordWriter) needsBodies() bool {
	return w.format.Bodies || w.options.Features.Text && !w.reuseText
}

// usesBodies reports whether the output is better for the bodies, if the crawl has them.
func (w *recordWriter) usesBodies() bool {
	return w.needsBodies() || w.options.Features.Text && !w.textSince.IsZero()
}

// warnOfIdleSelectors is for selectors that were typed, where there is no text to choose.
func (w *recordWriter) warnOfIdleSelectors(typed textSettings) {
	if typed.hasSelectors() && typed.format == "" && !w.options.Features.Text {
		w.options.Warn("--content and --drop choose a page's text, and this output has no text: add --text markdown.")
	}
}

func (w *recordWriter) errNoBodies(wayOut string) error {
	needy := "the format " + w.format.Name
	if !w.format.Bodies && !w.format.Markdown {
		needy = "this text"
	}
	return fmt.Errorf("%s needs the pages themselves, and this crawl did not keep them: %s", needy, wayOut)
}

// findColumns takes the named fields, and after them any others that the stored records have.
func (w *recordWriter) findColumns(ctx context.Context, store frontier.Store, named []string) error {
	w.options.Fields = named
	if !w.format.Columns {
		return nil
	}
	others, on := map[string]any{}, &w.options.Features
	for record, err := range crawler.Records(ctx, store, false) {
		if err != nil {
			return err
		}
		maps.Copy(others, record.Fields)
		on.Requests = on.Requests || record.Method != "" || record.Label != "" || record.File != ""
		on.Assets = on.Assets || record.Asset
		on.Rendering = on.Rendering || record.Rendered
	}
	for _, name := range named {
		delete(others, name)
	}
	w.options.Fields = slices.Concat(named, slices.Sorted(maps.Keys(others)))
	return nil
}

func (w *recordWriter) write(_ context.Context, r crawler.Record) error {
	for _, purpose := range w.purposes {
		r.Withhold(robots.Purpose(purpose))
	}
	w.sawNewText = w.sawNewText || r.Hash != "" && !cmp.Or(r.Captured, r.Time).Before(w.opened)
	w.digest.countRecord(&r)
	if !w.selects(&r) {
		return nil
	}
	return w.whenBegun(func() error { return w.enqueue(r) })
}

func (w *recordWriter) selects(r *crawler.Record) bool {
	if !w.options.Features.Changes || r.Change == crawler.New || r.Change == crawler.Changed || r.Change == crawler.Gone {
		return true
	}
	// A folder must still hear of the files that have to go.
	_, isFolder := w.out.(*outFolder)
	return isFolder && output.ContentEnded(r)
}

func (w *recordWriter) enqueue(r crawler.Record) error {
	hasText := w.reuseText && (r.Hash != "" || r.TextError != "")
	isCurrent := !cmp.Or(r.Captured, r.Time).Before(w.textSince)
	switch {
	case !w.options.Features.Text || !output.IsPage(&r) || hasText && isCurrent:
	case r.Header != nil:
		return w.queue.Convert(r)
	case hasText:
		w.digest.outdated++
	default:
		convert.Fail(&r, errNoText)
	}
	return w.queue.Pass(r)
}

func (w *recordWriter) emit(r crawler.Record) error {
	err := w.writer.Write(r)
	if _, ok := errors.AsType[*output.PageError](err); ok {
		w.digest.leftOut.add(w.options.Warn, "The page %s is left out of the output: %s.", r.URL, err)
		return nil
	}
	if w.options.Features.Text {
		w.digest.countText(&r, w.options.Warn)
	}
	return err
}

// flush writes out every record so far.
func (w *recordWriter) flush() error {
	return w.whenBegun(func() error { return cmp.Or(w.queue.Drain(), w.out.Flush()) })
}

func (w *recordWriter) whenBegun(step func() error) error {
	if w.fault == nil && w.writer == nil {
		w.writer, w.fault = w.out.begin(w.format, w.options)
	}
	if w.fault == nil {
		w.fault = step()
	}
	return writeFault(w.fault)
}

// Close finishes an output that has begun, and says what it lacks.
func (w *recordWriter) Close() error {
	if w.writer == nil {
		return w.out.Close()
	}
	err := cmp.Or(w.flush(), w.writer.Close(), w.out.Close())
	w.digest.unmatchedSelectors = w.queue.Unmatched()
	for _, sentence := range w.digest.warnings() {
		w.options.Warn(sentence)
	}
	return writeFault(err)
}
