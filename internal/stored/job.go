// Package stored defines what the crawler keeps in a store's opaque bytes, all of it JSON but for replies.
//
// These types are part of the state's format: a field may be added, but none renamed or given another meaning.
package stored

import (
	"cmp"
	"context"
	"encoding/json"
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
	// Extraction is the latest one that a run was given.
	Extraction *Extraction `json:"extraction,omitempty"`
	// Length is the number of amendments that were read.
	Length int `json:"-"`
}

// An Extraction is the command's --extract flags, and since when they have been in force.
type Extraction struct {
	Fields []string  `json:"fields"`
	Since  time.Time `json:"since"`
}

// Settings are those of the crawler's fields that a later run inherits.
type Settings struct {
	// Agents and PaceByDomain never change.
	Agents       []string `json:"agents"`
	PaceByDomain bool     `json:"pace_by_domain,omitempty"`

	UserAgent  string        `json:"user_agent,omitempty"`
	Contact    string        `json:"contact,omitempty"`
	Delay      time.Duration `json:"delay,omitempty"`
	Scope      string        `json:"scope,omitempty"`
	Include    []string      `json:"include,omitempty"`
	Exclude    []string      `json:"exclude,omitempty"`
	MaxDepth   int           `json:"max_depth,omitempty"`
	Sitemaps   bool          `json:"sitemaps,omitempty"`
	Purpose    string        `json:"purpose,omitempty"`
	KeepBodies bool          `json:"keep_bodies,omitempty"`
	Inspect    bool          `json:"inspect,omitempty"`

	AddressDelay  time.Duration `json:"address_delay,omitempty"`
	IgnoreParams  []string      `json:"ignore_params,omitempty"`
	CheckExternal bool          `json:"check_external,omitempty"`
	Compare       string        `json:"compare,omitempty"`
	Reading
	// ReadingSince is when Reading last changed. A page that was fetched before then must be fetched whole on a refresh.
	ReadingSince time.Time `json:"reading_since,omitzero"`

	// Refreshed is when the latest refresh began.
	Refreshed time.Time `json:"refreshed,omitzero"`
}

// Reading has the settings that decide what is made of a page's body.
type Reading struct {
	Text    string   `json:"text,omitempty"`
	Content []string `json:"content,omitempty"`
	Drop    []string `json:"drop,omitempty"`
	Render  string   `json:"render,omitempty"`
	Assets  bool     `json:"assets,omitempty"`
}

// ReadJob adds up a store's amendments from the given index on. Settings is nil if none of them has any.
func ReadJob(ctx context.Context, store frontier.Store, from int) (Job, error) {
	amendments, err := store.Job(ctx, from)
	if err != nil {
		return Job{}, err
	}
	job := Job{Length: from + len(amendments)}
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
		j.Settings = next.Settings
	}
	j.Extraction = cmp.Or(next.Extraction, j.Extraction)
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
