// Package stored defines what the crawler keeps in a store's opaque bytes, all of it JSON.
//
// These types are part of the state's format: a field may be added, but none renamed or given another meaning.
package stored

import (
	"context"
	"encoding/json"
	"fmt"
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
	// Refreshed is when the latest refresh began.
	Refreshed time.Time `json:"refreshed,omitzero"`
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
		if next.Settings != nil {
			if job.Settings != nil {
				next.Settings.Agents, next.Settings.PaceByDomain = job.Settings.Agents, job.Settings.PaceByDomain
			}
			job.Settings = next.Settings
		}
		if next.Extraction != nil {
			job.Extraction = next.Extraction
		}
		job.Seeds, job.Moved, job.Ranges = append(job.Seeds, next.Seeds...), append(job.Moved, next.Moved...), job.Ranges|next.Ranges
	}
	return job, nil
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
		return fmt.Errorf("the state is damaged: %w", err)
	}
	return nil
}
