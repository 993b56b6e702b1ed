package gate

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// maxTDMRepTries is how often TDMRep's file may fail before it counts as absent. No site has said that it has one.
const maxTDMRepTries = 3

// RulesBody is how a file of rules is read. One byte beyond the limit shows that it was cut.
var RulesBody = BodyPolicy{Limit: robots.MaxSize + 1, Truncate: true, IsRules: true}

// A GetFunc requests one hop of a file of rules.
type GetFunc func(hop weburl.URL) (Exchange, error)

// Advance makes the next request of a download, and passes it the outcome.
// It returns the failure that it has passed on, or an error if nothing was learnt about the site.
func Advance(ctx context.Context, d *robots.Download, get GetFunc) (failure, err error) {
	hop := weburl.URL(d.URL())
	exchange, err := get(hop)
	switch {
	case err == nil:
		location, _ := hop.Location(exchange.Response.Header) // Empty says that it leads nowhere.
		d.Answer(time.Now(), exchange.Response.StatusCode, string(location), exchange.Content)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case IsWait(err):
		return nil, err
	case errors.Is(err, ErrBlocked):
		d.Answer(time.Now(), http.StatusForbidden, "", nil)
	default:
		failure = fault.Plain(err)
		d.Fail(time.Now(), failure.Error())
	}
	return failure, nil
}

// A UsageFault is the error for a usage file that cannot be read for now. Until it can, the uses of the origin's pages are unknown.
type UsageFault struct {
	stored.UsageFile
}

func (f *UsageFault) Error() string { return f.File + " cannot be read: " + f.Fault }

// RetryAt implements [Postponement].
func (f *UsageFault) RetryAt() time.Time { return f.Retry }

// AdvanceUsageFile makes the next request for a usage file that a note's copy lacks, and replaces the copy when the file is there.
// Unlike robots.txt, such a file is subject to the rules of each hop's origin. It counts as absent if they forbid it.
func AdvanceUsageFile(ctx context.Context, note *stored.Robots, name string, get GetFunc) error {
	url, err := weburl.URL(note.Origin+"/").Resolve(name, nil)
	if err != nil {
		note.Copy = note.Copy.WithUsageFile(note.Origin, name, nil)
		return nil //nolint:nilerr // What is no URL names no file.
	}
	file := note.UsageFile
	if file.File != string(url) {
		file = stored.UsageFile{Download: robots.Download{File: string(url)}}
	}
	if !file.Due(time.Now()) {
		return &UsageFault{file}
	}
	failure, err := Advance(ctx, &file.Download, get)
	if err != nil {
		return err
	}
	file.Tried, file.Lasting = time.Now(), fault.IsLasting(failure)
	isGuessOver := name == robots.TDMRepPath && (file.Failures >= maxTDMRepTries || weburl.URL(file.URL()).Origin() != note.Origin)
	switch {
	case file.Copy != nil:
		note.Copy, file = note.Copy.WithUsageFile(note.Origin, name, file.Copy.Body), stored.UsageFile{}
	case isGuessOver:
		note.Copy, file = note.Copy.WithUsageFile(note.Origin, name, nil), stored.UsageFile{}
	}
	note.UsageFile = file
	return nil
}
