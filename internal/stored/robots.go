package stored

import (
	"context"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

// Robots is the note about one origin's robots.txt, as one agent was served it.
type Robots struct {
	robots.Download
	// Answered is the time of the last answer or failure.
	Answered time.Time `json:"answered,omitzero"`
	// Lasting is set if the last fault is one that waiting does not mend.
	Lasting bool `json:"lasting,omitempty"`
	// NoSuchHost is set if that fault is a name which does not exist.
	NoSuchHost bool `json:"no_such_host,omitempty"`
	// Delegated is when the next hop was queued on another host. While it is set, only that host's holder writes the note.
	Delegated time.Time `json:"delegated,omitzero"`
	// UsageFile is the download of TDMRep's file or of a licence, while one is under way.
	UsageFile UsageFile `json:"usage_file,omitzero"`
}

// A UsageFile is a download, the time of its last request, and whether that met a fault which waiting does not mend.
type UsageFile struct {
	robots.Download
	Tried   time.Time `json:"tried,omitzero"`
	Lasting bool      `json:"lasting,omitempty"`
}

// RobotsKey returns the key of a note.
func RobotsKey(agent, origin string) string { return "robots " + agent + " " + origin }

// ReadRobots returns a note, which is that of a download not yet begun if the store has none.
func ReadRobots(ctx context.Context, store frontier.Store, agent, origin string) (*Robots, error) {
	data, err := store.Note(ctx, RobotsKey(agent, origin))
	if err != nil {
		return nil, err
	}
	note := &Robots{Download: robots.Download{Origin: origin}}
	return note, Decode(data, note)
}
