package export

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// A pipeline takes each record through these steps: withhold, count, select, make its text, write.
// Nothing on the disk changes until the first record or flush, so a crawl that is refused has nothing to undo.
type pipeline struct {
	output   Output
	format   *Format
	store    frontier.Store
	layout   layout
	isFolder bool
	// purposes also hold for the records that were stored before they were named.
	purposes purposes
	// reuseText is set if the crawl makes text as this output wants it, as it has for the pages that it fetched from textSince on.
	reuseText bool
	textSince time.Time
	// sawNewText is set once a record has come with text that was made after the output was opened.
	opened     time.Time
	sawNewText bool

	text *extract.Text
	// selector is set if the output selects other fields or rows than the crawl did, whose fields are then stale.
	selector *extract.Selector
	stale    []string

	lacksColumns bool
	// waitsForEnd is set if a crawl's output is written from its store, and hasRecords once one has come.
	waitsForEnd, hasRecords bool

	report *Report
	queue  *textQueue
	out    destination
	// fault is the first error, after which nothing more is written.
	fault error
}

// newPipeline prepares an output with the wanted text, from a crawl that has made its own as given since that time.
func newPipeline(o Output, store frontier.Store, crawl *stored.Settings, wanted, given textSettings, since time.Time) (*pipeline, error) {
	p := &pipeline{
		output: o, format: o.format(), isFolder: o.isFolder(), store: store,
		purposes:     purposes{o.Purpose, robots.Purpose(crawl.Purpose)},
		lacksColumns: o.format().needs.columns, textSince: since, opened: time.Now().Truncate(time.Millisecond),
	}
	switch needs := p.format.needs; {
	case needs.markdown:
		wanted.format = crawler.Markdown
	case needs.bodies, needs.facts:
		wanted.format = "" // A copy of the replies, or a list, has no place for it.
	}
	selectors, err := wanted.selectors()
	if err != nil {
		return nil, err
	}
	p.reuseText = wanted.equal(given)
	p.text, p.queue = &extract.Text{Format: content.Format(wanted.format), Selectors: selectors}, newTextQueue(p.emit)
	p.layout = layout{path: o.Path, fields: o.Fields, features: features{Text: wanted.format != "", Changes: o.isSelection()}}
	p.report = &Report{HasText: p.layout.features.Text, UnmatchedFields: slices.Clone(o.Fields)}
	return p, nil
}

// selectFields puts the selection's columns first. If the crawl's own is another, the output makes its selection from the bodies.
func (p *pipeline) selectFields(wanted, crawls extract.Selection) error {
	selector, err := wanted.Compile()
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(slices.Clone(p.layout.fields), func(name string) bool { return slices.Contains(selector.Names(), name) })
	p.layout.fields, p.layout.features.Rows = append(selector.Names(), own...), wanted.Rows != ""
	p.report.UnmatchedFields, p.report.LacksRows = slices.Clone(p.layout.fields), wanted.Rows != ""
	if wanted.Rows == crawls.Rows && slices.Equal(wanted.Fields, crawls.Fields) {
		return nil
	}
	before, err := crawls.Compile()
	if err == nil {
		p.selector, p.stale = selector, before.Names()
	}
	return err
}

// needsBodies reports whether the output cannot be made from the records alone.
func (p *pipeline) needsBodies() bool {
	return p.format.needs.bodies || p.selector != nil || p.layout.features.Text && !p.reuseText
}

func (p *pipeline) noBodies() error {
	if p.format.needs.bodies || p.format.needs.markdown {
		return &NoBodiesError{p.format}
	}
	return &NoBodiesError{}
}

// findColumns adds the fields that the stored records have to the named ones.
func (p *pipeline) findColumns(ctx context.Context) error {
	if !p.lacksColumns {
		return nil
	}
	p.lacksColumns = false
	others, on := map[string]any{}, &p.layout.features
	for record, err := range crawler.Records(ctx, p.store, false) {
		if err != nil {
			return err
		}
		maps.Copy(others, record.Fields)
		on.Requests = on.Requests || record.Method != "" || record.Label != "" || record.File != ""
		on.Assets = on.Assets || record.Asset
		on.Rendering = on.Rendering || record.Rendered
	}
	for _, name := range slices.Concat(p.layout.fields, p.stale) {
		delete(others, name)
	}
	p.layout.fields = slices.Concat(p.layout.fields, slices.Sorted(maps.Keys(others)))
	return nil
}

// begin opens the destination. By now the store has the settings that are in force.
func (p *pipeline) begin(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	job, err := stored.ReadJob(ctx, p.store, 0)
	if err = cmp.Or(err, p.findColumns(ctx)); err != nil {
		return err
	}
	crawl, on := cmp.Or(job.Settings, &stored.Settings{}), &p.layout.features
	p.layout.crawl = *crawl
	on.Assets = on.Assets || crawl.Assets
	on.Rendering = on.Rendering || crawl.Render != "" && crawl.Render != string(crawler.RenderNever)
	if p.isFolder {
		p.out, err = openFolder(p.format, p.layout, p.purposes, p.report)
	} else {
		p.out, err = openStream(p.format, p.layout, p.purposes, p.report, p.output.Writer)
	}
	return err
}

func (p *pipeline) whenBegun(ctx context.Context, step func() error) error {
	if p.fault == nil && p.out == nil {
		p.fault = p.begin(ctx)
	}
	if p.fault == nil {
		p.fault = step()
	}
	return writeError(p.fault)
}

// writeStored writes the store's records, and finishes the output.
func (p *pipeline) writeStored(ctx context.Context, end ending) (err error) {
	// Where the crawl's text is out of date, the bodies give a better one.
	records := crawler.Records(ctx, p.store, p.needsBodies() || p.layout.features.Text && !p.textSince.IsZero())
	if p.format.needs.facts {
		records = listingRecords(ctx, p.store, p.format.needs.descriptions)
	}
	for record, readErr := range records {
		if err = readErr; err == nil {
			err = p.write(ctx, record)
		}
		if err != nil {
			break
		}
	}
	if err == nil {
		err = p.flush(ctx)
	}
	end.cutShort = end.cutShort || err != nil
	return cmp.Or(err, p.finish(ctx, end))
}

func (p *pipeline) write(ctx context.Context, r crawler.Record) error {
	p.hasRecords = true
	for _, purpose := range p.purposes {
		r.Withhold(purpose)
	}
	p.sawNewText = p.sawNewText || r.Hash != "" && !r.ContentTime().Before(p.opened)
	if p.selector != nil {
		r.Rows = nil
		maps.DeleteFunc(r.Fields, func(name string, _ any) bool { return slices.Contains(p.stale, name) })
	}
	p.report.count(&r)
	if !p.selects(&r) {
		return nil
	}
	return p.whenBegun(ctx, func() error { return p.enqueue(ctx, r) })
}

func (p *pipeline) selects(r *crawler.Record) bool {
	isSelected := !p.output.Changes || r.Change == crawler.New || r.Change == crawler.Changed || r.Change == crawler.Gone
	if since := p.output.Since; isSelected && !since.IsZero() {
		change, when := r.LatestChange()
		if isSelected = !when.Before(since); isSelected {
			r.Change, r.LastChange, r.ChangedAt = change, change, when
		}
	}
	// A folder must still hear of the files that have to go.
	return isSelected || !r.HasContent() && p.isFolder
}

func (p *pipeline) enqueue(ctx context.Context, r crawler.Record) error {
	hasText := p.reuseText && (r.Hash != "" || r.TextError != "")
	needsText := p.layout.features.Text && extract.CanHaveText(&r) && (!hasText || r.ContentTime().Before(p.textSince))
	needsFields := p.selector != nil && isPage(&r)
	switch {
	case r.Header != nil && (needsText || needsFields):
		// A record that is on its way to the output gets its text, also when the crawl has been cancelled.
		return p.queue.Convert(r, func(r *crawler.Record) {
			if needsText {
				_ = p.text.AddTo(context.WithoutCancel(ctx), r) // The record says why.
			}
			if needsFields {
				r.Reason = cmp.Or(r.Reason, reasonOf(p.selector.AddTo(r)))
			}
		})
	case needsFields:
		p.report.LeftOut.add(r.URL, errNotKept)
		p.report.NotKept = true
	case needsText && hasText:
		p.report.Outdated++
	case needsText && extract.IsDocument(&r):
		extract.FailText(&r, errNotKept)
		p.report.NotKept = true
	}
	return p.queue.Pass(r)
}

func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (p *pipeline) emit(r crawler.Record) error {
	p.report.countFields(&r)
	err := p.out.write(r)
	if why, ok := errors.AsType[*pageError](err); ok {
		p.report.LeftOut.add(r.URL, why.error)
		p.report.NotKept = p.report.NotKept || errors.Is(err, errNotKept)
		return nil
	}
	if p.layout.features.Text {
		p.report.countText(&r)
	}
	return err
}

// flush writes out every record so far.
func (p *pipeline) flush(ctx context.Context) error {
	return p.whenBegun(ctx, func() error { return cmp.Or(p.queue.Drain(), p.out.flush()) })
}

func (p *pipeline) finishCrawl(ctx context.Context, summary *crawler.Summary, err error) error {
	if p.sawNewText {
		p.text.NoteUnmatched(summary.UnmatchedSelectors)
	}
	// The output has been written by this run, or never will be.
	defer func() { p.fault = cmp.Or(p.fault, errUsedUp) }()
	if err == nil || p.lacksColumns && summary.Fetched > 0 {
		_ = p.flush(ctx) // This begins an output without records. The pipeline keeps any fault.
	}
	// No record has come either if the user has set OnRecord since.
	if p.out != nil && (p.waitsForEnd || !p.hasRecords && summary.Fetched > 0) {
		return p.writeStored(context.WithoutCancel(ctx), crawlEnding(summary, err))
	}
	return p.finish(ctx, crawlEnding(summary, err))
}

var errUsedUp = errors.New("it was attached for one run, which has ended: attach it to a fresh Crawler")

// finish ends an output that has begun.
func (p *pipeline) finish(ctx context.Context, end ending) error {
	if p.out == nil || errors.Is(p.fault, errUsedUp) {
		return writeError(p.fault)
	}
	if err := p.flush(ctx); err != nil {
		p.out.abandon()
		return err
	}
	p.report.UnmatchedSelectors = p.text.Unmatched()
	end.acceptLosses, end.isSelection = p.output.AcceptLosses, p.output.isSelection()
	end.hasCredentials = p.layout.crawl.Private
	if p.format.needs.facts {
		p.report.WithheldSeeds = List{} // A list marks every page that it leaves out as noindex.
	}
	loss, err := p.out.finish(end)
	p.report.Loss = loss
	return writeError(err)
}
