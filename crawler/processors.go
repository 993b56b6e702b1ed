package crawler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/audit/collect"
	"github.com/mannerbot/mannerbot/crawler/change"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A lineup is the processors of a run, in their order. A bot's callbacks come between first and last.
// This file alone knows which of a Crawler's fields stands for which processor.
type lineup struct {
	first []*Processor
	last  *Processor
	// since is when a setting that shapes records last changed.
	since time.Time

	text    *extract.Text
	changes *change.Detector
}

func (c *Crawler) lineUp(job *job, isRobotsTag func(string) bool, agents []string) (*lineup, error) {
	selectors, err := content.NewSelectors(c.Content, c.Drop)
	if err != nil {
		return nil, err
	}
	since, err := c.settleProcessors(job.entry)
	if err != nil {
		return nil, err
	}
	settings := job.settings
	if len(job.entry.before.Processors) > len(c.Processors) {
		// What a processor has added to the records must go.
		settings.PageSettingsSince = since
	}
	text := &extract.Text{Format: content.Format(c.Text), Selectors: selectors}
	l := &lineup{
		since: slices.MaxFunc([]time.Time{since, settings.PageSettingsSince}, time.Time.Compare),
		text:  text,
		changes: &change.Detector{
			Refreshed: settings.Refreshed, IsPartial: settings.IsPartial, AcceptLosses: c.AcceptLosses,
			ChangesSince: settings.ChangesSince(), HasLogin: settings.Private,
			HasAssets: c.Assets, Purpose: c.Purpose, ByContent: c.Text != "" && c.Compare != CompareBody, TextOf: text.Of,
		},
	}
	collector := collect.Collector{
		Inspect: c.Inspect, CheckExternal: c.CheckExternal, Agents: agents, IsRobotsTag: isRobotsTag, Purpose: c.Purpose,
	}
	for _, row := range []struct {
		isOn bool
		*Processor
	}{
		{c.KeepBodies, bodyKeeper},
		{c.Inspect || len(agents) > 1, collector.Processor()},
		{c.Assets, assets.Processor(c.Inspect && !c.KeepBodies)},
		{c.Text != "", l.text.Processor()},
	} {
		if row.isOn {
			l.first = append(l.first, row.Processor)
		}
	}
	l.first, l.last = slices.Concat(l.first, c.Processors, []*Processor{l.changes.Classifier()}), l.changes.Keeper()
	return l, nil
}

func (l *lineup) all() []*Processor { return append(slices.Clip(l.first), l.last) }

// summarize adds what the processors have learnt of the whole run.
func (l *lineup) summarize(s *Summary) {
	s.UnmatchedSelectors, s.Outages = l.text.Unmatched(), l.changes.Outages()
}

func (l *lineup) isOutdated(last *Visit) bool { return last.Record.ContentTime().Before(l.since) }

func (l *lineup) needsBody(last *Visit) bool {
	return l.isOutdated(last) || slices.ContainsFunc(l.first, func(p *Processor) bool { return p.NeedsBody != nil && p.NeedsBody(last) })
}

// bodyKeeper stores the reply with the record.
var bodyKeeper = &Processor{
	Name: "bodies", SeesAll: true,
	Run: func(_ context.Context, pass *Pass) error {
		if !pass.IsRead || !pass.Record.HasContent() {
			return nil
		}
		pass.Record.Header, pass.Record.Body = pass.Header, pass.Body
		if len(pass.Body) <= budget.Medium {
			// The buffer of a smaller reply may be used again.
			pass.Record.Body = append([]byte{}, pass.Body...)
		}
		if pass.Record.Rendered {
			pass.Record.DOM = pass.HTML.Text
		}
		return nil
	},
	NeedsBody: func(last *Visit) bool { return last.Record.Header == nil && !last.Record.Withheld },
}

// builtIn are the names that a bot's own processor cannot have.
var builtIn = []string{"assets", "bodies", "change", "text", drawingName, stored.AuditName}

// settleProcessors lays the settings of the bot's processors over the stored ones, and starts them.
// It adds to the entry what to store of them, and returns when their settings last changed.
func (c *Crawler) settleProcessors(e *jobEntry) (since time.Time, err error) {
	before := e.before.Processors
	if before[stored.FieldsName] != nil && c.processor(stored.FieldsName) == nil {
		c.Processors = append(slices.Clip(c.Processors), extract.Selection{}.Processor(c.Logger))
	}
	e.processors = map[string]*stored.Processor{}
	for name := range before {
		if slices.Contains(c.Unset, name) {
			c.Processors = slices.DeleteFunc(slices.Clone(c.Processors), func(p *Processor) bool { return p.Name == name })
			e.processors[name], since = nil, time.Now().Truncate(time.Millisecond)
		} else if c.processor(name) == nil {
			return since, fmt.Errorf("the stored crawl has the processor %q, and this run lacks it: use the program that began the crawl", name)
		}
	}
	for _, p := range c.Processors {
		if p.Name == "" || p.Run == nil || c.processor(p.Name) != p || slices.Contains(builtIn, p.Name) {
			return since, fmt.Errorf("the processor %q needs a Run, and a Name that no other has", p.Name)
		}
		kept, err := settleProcessor(p, before[p.Name], e)
		if err != nil {
			return since, err
		}
		if kept.Since.After(since) {
			since = kept.Since
		}
	}
	return since, nil
}

func (c *Crawler) processor(name string) *Processor {
	if i := slices.IndexFunc(c.Processors, func(p *Processor) bool { return p.Name == name }); i >= 0 {
		return c.Processors[i]
	}
	return nil
}

func settleProcessor(p *Processor, before *stored.Processor, e *jobEntry) (kept *stored.Processor, err error) {
	if given := reflect.ValueOf(p.Settings); p.Settings != nil && given.Kind() != reflect.Pointer {
		return nil, errors.New("the Settings of the processor " + p.Name + " must be a pointer")
	} else if p.Settings != nil && before != nil && isEmpty(given.Elem()) {
		err = stored.Decode(before.Settings, p.Settings)
	}
	settings, encodeErr := json.Marshal(p.Settings)
	if err := cmp.Or(err, encodeErr); err != nil {
		return nil, fmt.Errorf("the Settings of the processor %s cannot be stored or read: %w", p.Name, err)
	}
	kept = before
	if before == nil || !isSameJSON(before.Settings, json.RawMessage(settings)) {
		kept = &stored.Processor{Settings: settings, Since: time.Now().Truncate(time.Millisecond)}
		e.processors[p.Name] = kept
	}
	if before != nil && kept != before {
		e.replaced = append(e.replaced, Replacement{p.Name, string(before.Settings), string(settings)})
	}
	if p.Start != nil {
		err = p.Start()
	}
	return kept, err
}
