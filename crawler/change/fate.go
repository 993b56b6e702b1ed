package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// fateOf adds to the answer's own fate what only the visit and the older content can tell.
func (d *Detector) fateOf(pass *process.Pass, last *process.Visit, old links) outage.Fate {
	now := &pass.Record
	switch {
	case now.Withheld && now.Usage.Refuses(d.Purpose):
		return outage.Intact
	case outage.IsRefusal(now), errors.Is(pass.Err, rendering.ErrRefused):
		return outage.Refused
	case pass.NeedsRetry:
		return outage.Unreached
	case now.Change == process.Unknown:
		return outage.Refused
	}
	fate := outage.FateOf(now)
	if fate == outage.Intact && now.Change == process.Changed && (!resembles(&last.Record, now) || d.HasLogin && offersLogin(pass, old)) {
		return outage.Replaced
	}
	return fate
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
	case now.Hash != "" && outage.IsShrunk(len(last.Text), len(now.Text)):
		return outage.Likeness(last.Text, now.Text)
	case now.Hash != "":
		return xxhash.Sum64String(now.Hash)
	case pass.HTML != nil && last.Body != nil && outage.IsShrunk(last.Bytes, now.Bytes):
		return outage.Likeness(string(last.Body), string(pass.Body))
	}
	return cmp.Or(pass.Facts.DOMDigest, pass.Facts.Digest)
}

// isNotFound reports whether a page has become an error page that is served with status 200, or still is one.
func isNotFound(pass *process.Pass, last *process.Visit) bool {
	mayBe := outage.IsGone(&last.Record) || last.Record.HasContent() && !hasSameInput(pass, last) && !resembles(&last.Record, &pass.Record)
	return mayBe && pass.HTML != nil && inspect.IsNotFound(weburl.URL(pass.Record.URL), pass.HTML.Text)
}

// whyNoPage says why a reply with a good status is not the page that was there. It is empty if the reply may be.
func whyNoPage(ctx context.Context, pass *process.Pass, earlier *process.Visit) string {
	const emptied = "it has no content left"
	last, now := &earlier.Record, &pass.Record
	switch {
	case !last.HasContent() || !pass.IsRead || !now.HasContent():
		return ""
	case last.Asset && !scan.IsHTML(last.ContentType) && scan.IsHTML(now.ContentType):
		return "a web page now stands in the file's place"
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
