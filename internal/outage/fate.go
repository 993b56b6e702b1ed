package outage

import (
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// A Fate is what a new visit means for a page that was good. States hold these words.
type Fate string

const (
	// Intact has the same or similar content, or must go whatever else happens.
	Intact Fate = "intact"
	// Unreached has met a fault or a limit, which says nothing of the page. It keeps its content.
	Unreached Fate = "unreached"
	// Refused has an answer such as 403, is emptied, or leads to a login. It keeps its content unless losses are accepted.
	Refused Fate = "refused"
	// Lost is gone, moved, noindex or blocked. That holds unless there is an outage.
	Lost Fate = "lost"
	// Replaced has quite other content. That too holds unless there is an outage.
	Replaced Fate = "replaced"
)

// NotFoundReason is that of a record whose error page came with status 200.
const NotFoundReason = `the server answers with a page that says "not found"`

// FateOf goes by the answer alone. Only a comparison with the older content can tell that a page is emptied or Replaced.
func FateOf(r *process.Record) Fate {
	switch {
	case IsRefusal(r):
		return Refused
	case r.Outcome == process.Skipped:
		return Unreached
	case IsGone(r), r.Withheld, r.Outcome == process.Blocked, r.Outcome == process.Redirect:
		return Lost
	case r.Status/100 == 4 && !pace.IsFault(r.Status):
		return Refused
	case r.Outcome == process.Failed:
		return Unreached
	}
	return Intact
}

// IsRefusal reports whether an answer keeps us from the page, whatever that is now.
func IsRefusal(r *process.Record) bool {
	return httpstatus.IsRefusal(r.Status) || r.Outcome == process.Redirect && login.IsLoginURL(r.Location)
}

// IsGone reports whether the site says that there is no such page.
func IsGone(r *process.Record) bool { return httpstatus.IsGone(r.Status) || r.Reason == NotFoundReason }
