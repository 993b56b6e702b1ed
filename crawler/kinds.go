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
	// handle, if not nil, takes the place of all steps, for an entry that asks for no URL of its own.
	handle step
	// reading gives the size limit, and where the body goes.
	reading func(w *hostWorker, v *visit) (gate.Reading, error)
	// read takes in a 2xx reply, and ends the visit. If it is nil, any status ends the visit.
	read step
	// keeps says what is stored.
	keeps func(v *visit) keeping

	// scoped is set if the filters apply, and its redirects must stay in scope.
	scoped bool
	// isPage is set if it counts for MaxPages, and goes to the callbacks.
	isPage bool
	// triesOnce is set if it is not worth a retry, or a wait for a robots.txt that fails.
	triesOnce          bool
	isSitemap, isAsset bool
}

// A keeping is what is stored of a visit that has its outcome.
type keeping int

const (
	nothing keeping = iota
	onlyFacts
	wholeRecord
)

// kinds has a row for each kind of entry. It is filled at start-up, because some readers change an entry's kind.
var kinds map[stored.Kind]*kind

func init() {
	kinds = map[stored.Kind]*kind{
		stored.Page:      {reading: asPage, read: (*hostWorker).readPage, keeps: always(wholeRecord), scoped: true, isPage: true},
		stored.Download:  {reading: asDownload, read: (*hostWorker).readDownload, keeps: always(wholeRecord), isPage: true},
		stored.Asset:     {reading: asPage, read: (*hostWorker).readAsset, keeps: always(wholeRecord), isAsset: true},
		stored.Sitemap:   {reading: asSitemap, read: (*hostWorker).readSitemap, keeps: always(wholeRecord), isSitemap: true},
		stored.Guess:     {reading: asSitemap, read: (*hostWorker).readSitemap, keeps: unlessAbsent, isSitemap: true},
		stored.Probe:     {reading: asProbe, keeps: always(onlyFacts)},
		stored.LinkCheck: {reading: asLinkCheck, keeps: always(onlyFacts), triesOnce: true},
		stored.Hop:       {handle: (*hostWorker).makeHop},
		stored.Claim:     {handle: (*hostWorker).settleClaim},
	}
}

// become has the rest of the visit treat the entry as another kind.
func (v *visit) become(other stored.Kind) { v.task.Kind, v.kind = other, kinds[other] }

func (w *hostWorker) readAs(ctx context.Context, v *visit, other stored.Kind) error {
	v.become(other)
	return v.kind.read(w, ctx, v)
}

func asPage(w *hostWorker, v *visit) (gate.Reading, error) {
	reading := gate.Reading{Limit: w.MaxBytes}
	if w.mayBeSitemap(v) {
		reading.LimitFor = limitIfSitemap
	}
	return reading, nil
}

func asSitemap(*hostWorker, *visit) (gate.Reading, error) {
	return gate.Reading{Limit: sitemap.MaxBytes}, nil
}

func asProbe(w *hostWorker, _ *visit) (gate.Reading, error) {
	return gate.Reading{Limit: w.MaxBytes, Truncate: true}, nil
}

// asLinkCheck takes no more of another site's bytes than it must.
func asLinkCheck(*hostWorker, *visit) (gate.Reading, error) {
	return gate.Reading{Limit: 16 << 10, Truncate: true}, nil
}

func always(k keeping) func(*visit) keeping { return func(*visit) keeping { return k } }

// unlessAbsent leaves no record of a guessed sitemap that is not there. Many sites answer any path with a web page.
func unlessAbsent(v *visit) keeping {
	r := &v.record
	isWebPage := r.Outcome == Failed && scan.IsHTML(r.ContentType) && !sitemap.Looks(v.reply.Body)
	isNoSitemap := r.Status >= http.StatusMultipleChoices && !v.retry
	if isWebPage || isNoSitemap || r.Time.IsZero() {
		return nothing
	}
	return wholeRecord
}
