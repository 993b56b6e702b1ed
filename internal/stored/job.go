// Package stored defines what the crawler keeps in a store's opaque bytes, all of it JSON but for replies.
//
// These types are part of the state's format: a field may be added, but none renamed or given another meaning.
package stored

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
)

// A Job is what a crawl is about. A store holds it as a series of amendments, each itself a Job.
type Job struct {
	Settings *Settings `json:"settings,omitempty"`
	Seeds    []string  `json:"seeds,omitempty"`
	// Moved are the hosts that seeds have moved to.
	Moved  []string     `json:"moved,omitempty"`
	Ranges guard.Ranges `json:"ranges,omitempty"`
	// Folders are those that the seeds turned out to be in, as URLs, for a crawl that stays under them.
	Folders []string `json:"folders,omitempty"`
	// Forgotten are the seeds that were taken out again.
	Forgotten []string `json:"forgotten,omitempty"`
	// Processors has those that a bot has added, by name. In an amendment, nil takes one out.
	Processors map[string]*Processor `json:"processors,omitempty"`
	// Undelivered has the runs that have taken part in a refresh, and whose changes are not known to be written.
	// In an amendment, false takes one out.
	Undelivered map[string]bool `json:"undelivered,omitempty"`
	// IsUnqueued is true from when a refresh is begun until its URLs are queued. In an amendment, nil leaves it as it is.
	IsUnqueued *bool `json:"unqueued,omitempty"`
	// Extraction is how format 2 held the settings of the processor FieldsName.
	Extraction *struct {
		Fields json.RawMessage `json:"fields"`
		Since  time.Time       `json:"since"`
	} `json:"extraction,omitempty"`
	// Length is the number of amendments that were read.
	Length int `json:"-"`
}

// FieldsName is that of the processor which adds fields by CSS selector.
const FieldsName = "fields"

// A Processor is one's settings, and since when they have been in force.
type Processor struct {
	Settings json.RawMessage `json:"settings,omitempty"`
	Since    time.Time       `json:"since,omitzero"`
}

// Settings are what a later run inherits. A field with the name of one in crawler.Crawler is kept for that, with no more code.
type Settings struct {
	// Agents and PaceByDomain never change.
	Agents       []string `json:"agents"`
	PaceByDomain bool     `json:"pace_by_domain,omitempty"`

	UserAgent  string           `json:"user_agent,omitempty"`
	Contact    string           `json:"contact,omitempty"`
	Delay      time.Duration    `json:"delay,omitempty"`
	Scope      string           `json:"scope,omitempty"`
	Include    []*regexp.Regexp `json:"include,omitempty"`
	Exclude    []*regexp.Regexp `json:"exclude,omitempty"`
	MaxDepth   int              `json:"max_depth,omitempty"`
	Sitemaps   bool             `json:"sitemaps,omitempty"`
	Purpose    string           `json:"purpose,omitempty"`
	KeepBodies bool             `json:"keep_bodies,omitempty"`
	Inspect    bool             `json:"inspect,omitempty"`

	AddressDelay     time.Duration `json:"address_delay,omitempty"`
	IgnoreParams     []string      `json:"ignore_params,omitempty"`
	CheckExternal    bool          `json:"check_external,omitempty"`
	FollowActions    bool          `json:"follow_actions,omitempty"`
	Compare          string        `json:"compare,omitempty"`
	MaxBytes         int64         `json:"max_bytes,omitempty"`
	MaxDownloadBytes int64         `json:"max_download_bytes,omitempty"`
	PageSettings
	// PageSettingsSince is when PageSettings last changed. A page that was fetched before then must be fetched whole on a refresh.
	PageSettingsSince time.Time `json:"reading_since,omitzero"`

	// Refreshed is when the latest refresh began. IsPartial is set if that visits only some of the pages.
	Refreshed time.Time `json:"refreshed,omitzero"`
	IsPartial bool      `json:"partial,omitempty"`
	// An audit writes no changes. Unwritten is when the first refresh began that only an audit has seen,
	// and Inherited is that time once a crawl's refresh has taken those changes over.
	Unwritten time.Time `json:"unwritten,omitzero"`
	Inherited time.Time `json:"inherited,omitzero"`

	// Secrets names the settings whose values are never stored, and that a later run must be given again.
	Secrets []string `json:"secrets,omitempty"`
	// Private is set once a run has had credentials.
	Private bool `json:"private,omitempty"`
}

// ChangesSince returns from when on a change is one of the latest refresh.
func (s *Settings) ChangesSince() time.Time { return cmp.Or(s.Inherited, s.Refreshed) }

// PageSettings has the settings that decide what is made of a page's body.
type PageSettings struct {
	Text    string   `json:"text,omitempty"`
	Content []string `json:"content,omitempty"`
	Drop    []string `json:"drop,omitempty"`
	Render  string   `json:"render,omitempty"`
	Click   string   `json:"click,omitempty"`
	Assets  bool     `json:"assets,omitempty"`
}

// ReadJob adds up a store's amendments from the given index on. Settings is nil if none of them has any.
func ReadJob(ctx context.Context, store frontier.Store, from int) (Job, error) {
	amendments, err := store.Job(ctx, from)
	if err != nil {
		return Job{}, err
	}
	job := Job{Length: from + len(amendments), Processors: map[string]*Processor{}, Undelivered: map[string]bool{}}
	for _, data := range amendments {
		var next Job
		if err := Decode(data, &next); err != nil {
			return Job{}, err
		}
		job.amend(next)
	}
	return job, nil
}

func (j *Job) amend(next Job) {
	if next.Settings != nil {
		if j.Settings != nil {
			next.Settings.Agents, next.Settings.PaceByDomain = j.Settings.Agents, j.Settings.PaceByDomain
		}
		if j.Settings != nil && len(j.Undelivered) > 0 {
			// A process that begins a refresh at the same time as another joins that one.
			next.Settings.Refreshed, next.Settings.IsPartial, next.IsUnqueued = j.Settings.Refreshed, j.Settings.IsPartial, nil
		}
		j.Settings = next.Settings
	}
	j.IsUnqueued = cmp.Or(next.IsUnqueued, j.IsUnqueued)
	if old := next.Extraction; old != nil {
		j.Processors[FieldsName] = &Processor{Settings: old.Fields, Since: old.Since}
	}
	maps.Copy(j.Processors, next.Processors)
	maps.DeleteFunc(j.Processors, func(_ string, p *Processor) bool { return p == nil })
	maps.Copy(j.Undelivered, next.Undelivered)
	maps.DeleteFunc(j.Undelivered, func(_ string, isUndelivered bool) bool { return !isUndelivered })
	j.Seeds = append(without(j.Seeds, next.Forgotten), next.Seeds...)
	j.Forgotten = append(without(j.Forgotten, next.Seeds), next.Forgotten...)
	j.Moved = append(j.Moved, next.Moved...)
	j.Folders = append(j.Folders, next.Folders...)
	j.Ranges |= next.Ranges
}

func without(list, unwanted []string) []string {
	if len(unwanted) == 0 {
		return list
	}
	return slices.DeleteFunc(list, func(item string) bool { return slices.Contains(unwanted, item) })
}

// Encode returns the JSON of one of this package's types, which always has one.
func Encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// Decode reads what Encode wrote. No data leaves the value as it is.
func Decode(data []byte, value any) error {
	if len(data) == 0 {
		return nil
	}
	if err := json.Unmarshal(data, value); err != nil {
		return damaged(err)
	}
	return nil
}
