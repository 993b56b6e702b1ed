package crawler

import (
	"context"
	"net/http"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A kind says how the steps treat one kind of entry.
type kind struct {
	// bodyPolicy gives the size limit, and where the body goes.
	bodyPolicy func(r *reader, v *visit) (gate.BodyPolicy, error)
	// read takes in a 2xx reply, and ends the visit unless that is a page. If it is nil, any status ends the visit.
	read func(r *reader, ctx context.Context, v *visit) error
	// stores says what is stored.
	stores func(v *visit) storage

	// scoped is set if the filters apply, and its redirects must stay in scope.
	scoped bool
	// isPage is set if it counts for MaxPages, and goes to the callbacks.
	isPage bool
	// triesOnce is set if it is not worth a retry, or a wait for a robots.txt that fails.
	triesOnce          bool
	isSitemap, isAsset bool
}

// A storage is what is stored of a visit that has its outcome.
type storage int

const (
	nothing storage = iota
	onlyFacts
	wholeRecord
)

// kinds has a row for each kind of entry. It is filled at start-up, because some readers change an entry's kind.
var kinds map[stored.Kind]*kind

func init() {
	kinds = map[stored.Kind]*kind{
		stored.Page:      {bodyPolicy: asPage, read: (*reader).readPage, stores: always(wholeRecord), scoped: true, isPage: true},
		stored.Download:  {bodyPolicy: asDownload, read: (*reader).readDownload, stores: always(wholeRecord), isPage: true},
		stored.Asset:     {bodyPolicy: asPage, read: (*reader).readAsset, stores: always(wholeRecord), isAsset: true},
		stored.Sitemap:   {bodyPolicy: asSitemap, read: (*reader).readSitemap, stores: always(wholeRecord), isSitemap: true},
		stored.Guess:     {bodyPolicy: asSitemap, read: (*reader).readSitemap, stores: unlessAbsent, isSitemap: true},
		stored.Probe:     {bodyPolicy: asProbe, stores: always(onlyFacts)},
		stored.LinkCheck: {bodyPolicy: asLinkCheck, stores: always(onlyFacts), triesOnce: true},
		// These ask for no URL of their own.
		stored.Hop:   {},
		stored.Merge: {},
	}
}

// become has the rest of the visit treat the entry as another kind.
func (v *visit) become(other stored.Kind) { v.task.Kind, v.kind = other, kinds[other] }

func (r *reader) readAs(ctx context.Context, v *visit, other stored.Kind) error {
	v.become(other)
	return v.kind.read(r, ctx, v)
}

func asPage(r *reader, v *visit) (gate.BodyPolicy, error) {
	bodyPolicy := gate.BodyPolicy{Limit: r.maxBytes}
	if r.mayBeSitemap(v) {
		bodyPolicy.LimitFor = limitIfSitemap
	}
	return bodyPolicy, nil
}

func asSitemap(*reader, *visit) (gate.BodyPolicy, error) {
	return gate.BodyPolicy{Limit: sitemap.MaxBytes}, nil
}

func asProbe(r *reader, _ *visit) (gate.BodyPolicy, error) {
	return gate.BodyPolicy{Limit: r.maxBytes, Truncate: true}, nil
}

// asLinkCheck takes no more of another site's bytes than it must.
func asLinkCheck(*reader, *visit) (gate.BodyPolicy, error) {
	return gate.BodyPolicy{Limit: 16 << 10, Truncate: true}, nil
}

func always(k storage) func(*visit) storage { return func(*visit) storage { return k } }

// unlessAbsent leaves no record of a guessed sitemap that is not there. Many sites answer any path with a web page.
func unlessAbsent(v *visit) storage {
	r := &v.Record
	isWebPage := r.Outcome == Failed && scan.IsHTML(r.ContentType) && !sitemap.Looks(v.reply.Body)
	isNoSitemap := r.Status >= http.StatusMultipleChoices && !v.NeedsRetry
	if isWebPage || isNoSitemap || r.Time.IsZero() {
		return nothing
	}
	return wholeRecord
}
