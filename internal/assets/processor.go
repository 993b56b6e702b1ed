package assets

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/trackers"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Processor returns the processor that queues what a page, a stylesheet or a module needs to be shown.
// An audit checks the files of withheld pages too, unless they would end up in a copy.
func Processor(ofWithheldPages bool) *process.Processor {
	return &process.Processor{Name: "assets", SeesAll: true, Run: func(_ context.Context, pass *process.Pass) error {
		if pass.IsRead && (ofWithheldPages || pass.Record.HasContent()) {
			require(pass)
		}
		return nil
	}}
}

func require(pass *process.Pass) {
	var references []string
	var charset encoding.Encoding
	switch page := pass.HTML; {
	case page != nil:
		// A replay shows the page that the server sent, and its scripts then ask for the rest.
		references, charset = slices.Concat(InHTML(page.Raw), InHTML(page.Text), page.Loaded), page.Charset
	case pass.Record.ContentType == "text/css":
		references = InCSS(Decode(pass.Body, pass.Header.Get("Content-Type"), nil))
	case pass.Record.ContentType == "image/svg+xml":
		references = InHTML(pass.Body)
	case pass.Record.Asset && strings.HasSuffix(pass.Record.ContentType, "script"):
		references = InScript(pass.Body, weburl.URL(pass.Record.URL).Path())
	}
	for _, reference := range references {
		if target, err := weburl.URL(pass.Base).Resolve(reference, charset); err == nil && !isTracker(target) {
			pass.Require(string(target))
		}
	}
}

func isTracker(target weburl.URL) bool {
	path, _, _ := strings.Cut(weburl.URL(target.Key()).Path(), "?")
	return trackers.Has(&url.URL{Host: target.Host(), Path: path})
}
