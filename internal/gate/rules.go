package gate

import (
	"time"

	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// RulesReading is how a file of rules is read. One byte beyond the limit shows that it was cut.
var RulesReading = Reading{Limit: robots.MaxSize + 1, Truncate: true, IsRules: true}

// Answer passes the reply to a download's latest request on to it.
func (e Exchange) Answer(d *robots.Download) {
	location, _ := weburl.URL(d.URL()).Location(e.Response.Header) // Empty says that it leads nowhere.
	d.Answer(time.Now(), e.Response.StatusCode, string(location), e.Content)
}
