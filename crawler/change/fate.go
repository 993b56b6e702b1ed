package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A fate is what a visit means for a page that was good.
type fate string

const (
	// intact has the same or similar content, or must go whatever else happens. Its visit is stored at once.
	intact fate = "intact"
	// unreached has met a fault or a limit, which says nothing of the page. It keeps its content.
	unreached fate = "unreached"
	// refused has an answer such as 403, is emptied, or leads to a login. It keeps its content unless losses are accepted.
	refused fate = "refused"
	// lost is gone, moved, noindex or blocked, and replaced has quite other content. Their visits hold unless there is an outage.
	lost     fate = "lost"
	replaced fate = "replaced"
)

const notFoundReason = `the server answers with a page that says "not found"`

func (d *Detector) fateOf(pass *process.Pass, last *process.Visit, old links) fate {
	now := &pass.Record
	switch {
	case now.Withheld && now.Usage.Refuses(d.Purpose):
		return intact
	case isRefusal(now):
		return refused
	case errors.Is(pass.Err, rendering.ErrRefused):
		return refused
	case pass.NeedsRetry, now.Outcome == process.Skipped:
		return unreached
	case now.Change == process.Unknown:
		return refused
	case isGone(now), now.Withheld, now.Outcome == process.Blocked, now.Outcome == process.Redirect:
		return lost
	case now.Status >= http.StatusBadRequest && now.Status < http.StatusInternalServerError:
		return refused
	case now.Outcome == process.Failed:
		return unreached
	case now.Change == process.Changed && (!resembles(&last.Record, now) || d.HasLogin && offersLogin(pass, old)):
		return replaced
	}
	return intact
}

// offersLogin reports whether a page has gained a link to a login, as it does for those who are logged out.
func offersLogin(pass *process.Pass, old links) bool {
	return slices.ContainsFunc(slices.Concat(pass.Links, pass.NofollowLinks), func(url string) bool {
		return login.IsLoginURL(weburl.URL(url).Path()) && !slices.Contains(slices.Collect(old.all()), idOf(url))
	})
}

// resembles reports whether new content is surely no notice in the place of the old.
func resembles(last, now *process.Record) bool {
	switch {
	case last.Hash != "" && now.Hash != "":
		return outage.Resembles(last.Text, now.Text)
	case !scan.IsHTML(now.ContentType) && now.ContentType == last.ContentType:
		const maxNotice = 4 << 10
		return now.Bytes > maxNotice || hasSimilarSize(last, now)
	}
	return now.ContentType == last.ContentType && now.Title == last.Title && hasSimilarSize(last, now)
}

func hasSimilarSize(last, now *process.Record) bool {
	return 10*max(now.Bytes-last.Bytes, last.Bytes-now.Bytes) <= last.Bytes
}

// likeness is the same for pages that show one notice.
func likeness(pass *process.Pass, earlier *process.Visit) uint64 {
	switch last, now := &earlier.Record, &pass.Record; {
	case now.Title != last.Title && now.Title != "":
		return xxhash.Sum64String(now.Title)
	case now.Hash != "" && isShrunk(len(last.Text), len(now.Text)):
		return outage.Likeness(last.Text, now.Text)
	case now.Hash != "":
		return xxhash.Sum64String(now.Hash)
	case pass.HTML != nil && last.Body != nil && isShrunk(last.Bytes, now.Bytes):
		return outage.Likeness(string(last.Body), string(pass.Body))
	}
	return cmp.Or(pass.Facts.DOMDigest, pass.Facts.Digest)
}

func isShrunk(before, now int) bool { return 4*now < 3*before }

// isRefusal reports whether an answer keeps us from the page, whatever that is now.
func isRefusal(r *process.Record) bool {
	return httpstatus.IsRefusal(r.Status) || r.Outcome == process.Redirect && login.IsLoginURL(r.Location)
}

// isNotFound reports whether a page has become an error page that is served with status 200, or still is one.
func isNotFound(pass *process.Pass, last *process.Visit) bool {
	mayBe := isGone(&last.Record) || last.Record.HasContent() && !hasSameInput(pass, last) && !resembles(&last.Record, &pass.Record)
	return mayBe && pass.HTML != nil && inspect.IsNotFound(weburl.URL(pass.Record.URL), pass.HTML.Text)
}

// whyNoPage says why a reply with a good status is not the page that was there. It is empty if the reply may be.
func whyNoPage(ctx context.Context, pass *process.Pass, earlier *process.Visit) string {
	const emptied = "it has no content left"
	last, now := &earlier.Record, &pass.Record
	switch {
	case !last.HasContent() || !pass.IsRead || !now.HasContent():
		return ""
	case last.Text != "" && now.TextError != "":
		return "its text could not be made: " + now.TextError
	case last.Text != "" && now.Hash != "" && strings.TrimSpace(now.Text) == "":
		return emptied
	case last.Bytes > 0 && now.File == "" && len(bytes.TrimSpace(pass.Body)) == 0:
		return emptied
	case pass.HTML == nil || resembles(last, now):
		return ""
	}
	document, err := pass.Document(ctx)
	if err != nil {
		return ""
	}
	words := len(strings.Fields(content.VisibleText(document.Find("body, frameset").Get(0))))
	switch {
	case words == 0 && document.Find("img, svg, video, audio, iframe, frame, object, embed, script").Length() == 0:
		return emptied
	case login.IsLoginForm(pass.HTML.Text):
		return "it now asks for a login"
	}
	return ""
}
