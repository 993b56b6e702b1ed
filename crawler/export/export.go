// Package export writes a crawl as JSONL, CSV, Markdown, a web archive, a mirror or a list of its pages.
//
// An [Output] says what goes where. [Output.Attach] has a crawl write it, and [Output.Export] writes it from a stored crawl.
// No output has the content of a withheld page, and none destroys a good copy on a site's bad night.
package export

import (
	"cmp"
	"context"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// An Output says which records go where, and in what format.
type Output struct {
	// Path is a file, or a folder if it ends in a slash or is one already. If it is empty, the output goes to Writer.
	Path   string
	Writer io.Writer
	// Format is nil for the one that Path's ending implies, or else JSONL.
	Format *Format
	// Changes selects the records that the latest refresh found new, changed or gone.
	Changes bool
	// Since selects those that became new, changed or gone at that time or later. Their Change then says which.
	Since time.Time
	// Selection adds fields or rows to the records. Zero means the crawl's own.
	// A crawl makes it and keeps it for later runs. Export makes another one from the bodies that the crawl kept.
	Selection extract.Selection
	// Fields names extra fields of the records, in the order of their columns. Any others that are stored follow them.
	Fields []string

	// The rest is for Export. A crawl goes by the crawler's fields of the same names.

	// Purpose also withholds the pages that refuse this use. See [Report.IsPurposeLate].
	Purpose robots.Purpose
	// Text, Content and Drop make the pages' text anew, from the bodies that the crawl kept. Zero means the crawl's own.
	Text          crawler.TextFormat
	Content, Drop []string
	// AcceptLosses replaces an older copy even if most of a host's pages are lost by that.
	AcceptLosses bool
}

func (o *Output) isSelection() bool { return o.Changes || !o.Since.IsZero() }

func (o *Output) format() *Format { return cmp.Or(o.Format, FormatOf(o.Path), JSONL) }

// Check says what is wrong with the output, before there is a crawl. It changes nothing, and Attach and Export call it.
func (o Output) Check() error {
	if _, err := (textSettings{o.Text, o.Content, o.Drop}).selectors(); err != nil {
		return err
	}
	if _, err := o.Selection.Compile(); err != nil {
		return err
	}
	return o.checkPath()
}

// Attach has the crawler's next run write the output, with the records that stand from earlier runs.
// It has the crawler keep the bodies or make the text that the format needs, and adds to the callbacks that it has.
// So call it last, when the crawler's other fields are set. For another run, attach it to a fresh crawler or an earlier copy.
//
// The report is filled in by the time that Run returns. A fault in writing ends the run with a [*WriteError].
func (o Output) Attach(ctx context.Context, c *crawler.Crawler) (*Report, error) {
	o.Purpose, o.Text, o.Content, o.Drop, o.AcceptLosses = c.Purpose, c.Text, c.Content, c.Drop, c.AcceptLosses
	if err := o.Check(); err != nil {
		return nil, err
	}
	store := cmp.Or(c.Store, frontier.Store(&frontier.Memory{}))
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return nil, err
	}
	before := inherited(job.Settings, c.Unset)
	fetchesAll := job.Settings == nil || c.Refresh

	text, since := textSettings{c.Text, c.Content, c.Drop}.over(keptText(before)), before.PageSettingsSince
	if c.Compare == crawler.CompareContent {
		text.format = cmp.Or(text.format, crawler.Markdown)
	}
	if needs := o.format().needs; (needs.markdown || needs.descriptions) && text.format == "" && fetchesAll {
		// With the bodies, the user's store can be exported under other selectors.
		text.format, c.Text, c.KeepBodies = crawler.Markdown, crawler.Markdown, c.KeepBodies || needs.markdown && c.Store != nil
	}
	if job.Settings != nil && !text.equal(keptText(job.Settings)) {
		since = time.Now().Truncate(time.Millisecond)
	}
	selection, err := o.attachSelection(ctx, c, store)
	if err != nil {
		return nil, err
	}
	p, err := newPipeline(o, store, before, text, text, since)
	if err == nil {
		err = p.selectFields(selection, selection)
	}
	switch {
	case err != nil:
		return nil, err
	case p.needsBodies() && !before.KeepBodies && !fetchesAll:
		return nil, p.noBodies()
	case o.Changes && before.Refreshed.IsZero() && !c.Refresh:
		return nil, ErrNoRefresh
	}
	// With no state to do it, a folder tells by a page's markup that it has become a login form.
	c.Store, c.KeepBodies = store, c.KeepBodies || p.needsBodies() || p.isFolder && c.Store == nil
	p.report.IsPurposeLate = c.Purpose != "" && before.Purpose == "" && (!fetchesAll || job.Settings != nil && c.Revisit != 0)
	p.hook(c)
	return p.report, nil
}

// inherited returns the stored settings that an output goes by, less those that the run drops.
func inherited(kept *stored.Settings, unset []string) *stored.Settings {
	if kept == nil {
		return &stored.Settings{}
	}
	s := *kept
	for _, name := range unset {
		if field := reflect.ValueOf(&s).Elem().FieldByName(name); field.IsValid() {
			field.SetZero()
		}
	}
	return &s
}

// hook adds the pipeline to the crawler's callbacks.
func (p *pipeline) hook(c *crawler.Crawler) {
	// A list needs the facts, which only the store has, and a table needs all the fields that a bot will set.
	// They are written from the store at the end.
	isOwn := func(processor *process.Processor) bool {
		_, isSelection := processor.Settings.(*extract.Selection)
		return !isSelection
	}
	isBot := c.OnPage != nil || c.OnWithheld != nil || c.Collector != nil || c.Requests != nil || slices.ContainsFunc(c.Processors, isOwn)
	if p.waitsForEnd = p.format.needs.facts || p.format.needs.columns && isBot; !p.waitsForEnd {
		c.OnRecord, c.OnRecap = both(p.write, c.OnRecord), both(p.write, c.OnRecap)
	}
	// The first call comes when the crawl has been accepted, and before any request.
	c.OnProgress = both(func(ctx context.Context, _ crawler.Progress) error {
		if p.lacksColumns {
			return nil // The search for them waits for the first record, so that a large crawl goes on at once.
		}
		return p.flush(ctx)
	}, c.OnProgress)
	own := c.OnFinish
	c.OnFinish = func(ctx context.Context, summary *crawler.Summary, runErr error) error {
		err := p.finishCrawl(ctx, summary, runErr)
		if own == nil {
			return err
		}
		return cmp.Or(err, own(ctx, summary, runErr))
	}
}

// attachSelection returns the selection that the crawl will make.
func (o *Output) attachSelection(ctx context.Context, c *crawler.Crawler, store frontier.Store) (extract.Selection, error) {
	if !o.Selection.IsZero() {
		c.Processors = append(slices.Clip(c.Processors), o.Selection.Processor(c.Logger))
	}
	for _, processor := range c.Processors {
		if given, ok := processor.Settings.(*extract.Selection); ok && !given.IsZero() {
			return *given, nil
		}
	}
	if slices.Contains(c.Unset, stored.FieldsName) {
		return extract.Selection{}, nil
	}
	return extract.Stored(ctx, store)
}

// both returns a callback that calls ours, and then the user's own if there is one.
func both[T any](ours, own func(context.Context, T) error) func(context.Context, T) error {
	if own == nil {
		return ours
	}
	return func(ctx context.Context, value T) error {
		if err := ours(ctx, value); err != nil {
			return err
		}
		return own(ctx, value)
	}
}

// Export writes a stored crawl, which may still be running. It uses no network.
// The report is nil if the output was not begun. A fault in writing is a [*WriteError].
func (o Output) Export(ctx context.Context, store frontier.Store) (*Report, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return nil, err
	}
	if job.Settings == nil {
		return nil, ErrNoCrawl
	}
	crawls, err := extract.Stored(ctx, store)
	if err != nil {
		return nil, err
	}
	if o.Selection.IsZero() {
		o.Selection = crawls
	}
	kept := keptText(job.Settings)
	p, err := newPipeline(o, store, job.Settings, textSettings{o.Text, o.Content, o.Drop}.over(kept), kept, job.Settings.PageSettingsSince)
	if err == nil {
		err = p.selectFields(o.Selection, crawls)
	}
	switch {
	case err != nil:
		return nil, err
	case p.needsBodies() && !job.Settings.KeepBodies:
		return nil, p.noBodies()
	case o.Changes && job.Settings.Refreshed.IsZero():
		return nil, ErrNoRefresh
	}
	end, err := storedEnding(ctx, store, job.Settings)
	if err = cmp.Or(err, p.findColumns(ctx)); err != nil {
		return nil, err
	}
	p.report.IsPurposeLate = o.Purpose != "" && job.Settings.Purpose == ""
	return p.report, p.writeStored(ctx, end)
}
