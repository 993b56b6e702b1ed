package audit

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// An externalURL is a URL off the site that pages link to or load. It is kept out of the graph, and so out of the site's own checks.
type externalURL struct {
	url weburl.URL
	// probe is how it fared as a link, and asset as a resource.
	probe, asset outcome
	// from is the page or stylesheet that first named the asset.
	from weburl.URL
	// linkedFrom and loadedBy are filled only if the URL is at fault or could not be checked.
	linkedFrom, loadedBy []id

	// requestedBy are the rendered pages that ask for it. If there are any, origin holds its host's robots.txt.
	requestedBy   []id
	origin        *origin
	use           string
	deniedToAudit bool
}

// An outcome is how a request ended. The zero value is for one that the crawl never took up.
type outcome struct {
	status, size int
	reason       string
	unknownHost  bool
	// location is where it redirects.
	location weburl.URL
}

func (o outcome) sound() bool { return o.status/100 == 2 || o.status == http.StatusNotModified }

func (o outcome) broken() bool { return httpstatus.IsGone(o.status) || o.unknownHost }

// The reasons why a URL could not be checked, besides a status or a fault.
const (
	reasonBlocked   = "robots.txt closes it to the audit"
	reasonUnasked   = "the crawl did not request it"
	reasonQueued    = "its host is parked, or the crawl stopped first"
	reasonRedirects = "its redirects lead nowhere, in a circle or past ten hops"
)

func (s *site) externalURL(url weburl.URL) *externalURL {
	key := s.key(url)
	if s.outside[key] == nil {
		s.outside[key] = &externalURL{url: url, probe: outcome{reason: reasonUnasked}, asset: outcome{reason: reasonUnasked}}
		s.externals = append(s.externals, s.outside[key])
	}
	return s.outside[key]
}

func (s *site) addExternalLink(probe *stored.Probed) {
	got := outcome{status: probe.Status, unknownHost: probe.UnknownHost, location: weburl.URL(probe.Location)}
	switch {
	case probe.UnknownHost:
		got.reason = "its host name does not exist"
	case probe.Blocked:
		got.reason = reasonBlocked
	case probe.Status == 0:
		got.reason = cmp.Or(probe.Fault, "there was no answer")
	case probe.Status/100 == 3:
		got.reason = reasonRedirects
	case !got.sound():
		got.reason = "the server answers " + statusText(probe.Status)
	}
	s.externalURL(weburl.URL(probe.URL)).probe = got
}

func (s *site) addForeignAsset(record *crawler.Record) {
	o := s.externalURL(weburl.URL(record.URL))
	o.asset, o.from = outcomeOf(record.Outcome, record.Status, record.Reason), weburl.URL(record.From)
	o.asset.location, o.asset.size = weburl.URL(record.Location), record.Bytes
}

func outcomeOf(recorded crawler.Outcome, status int, reason string) outcome {
	switch recorded {
	case "":
		reason = reasonUnasked
	case crawler.Blocked:
		reason = reasonBlocked
	case crawler.Fetched:
		reason = ""
	}
	return outcome{status: status, reason: reason}
}

func (s *site) addForeignRequest(page *node, use string, url weburl.URL) *externalURL {
	o := s.externalURL(url)
	o.requestedBy, o.use = appendNode(o.requestedBy, page), cmp.Or(o.use, use)
	return o
}

// readForeignFiles reads the robots.txt of the other hosts that rendered pages need.
func (s *site) readForeignFiles(ctx context.Context, store frontier.Store) error {
	origins := map[string]*origin{}
	for _, o := range s.externals {
		if o.requestedBy == nil {
			continue
		}
		name := o.url.Origin()
		origins[name] = cmp.Or(origins[name], s.byName[name], &origin{name: name})
		o.origin = origins[name]
		if err := s.readOrigin(ctx, store, o.origin, map[string]*file{}); err != nil {
			return err
		}
	}
	return nil
}

// A destination is a link with the outcome at the end of its redirects.
type destination struct {
	Link
	outcome
}

// follow returns where a URL leads, through the site's records and those of assets elsewhere.
func (s *site) follow(url weburl.URL) destination { return s.trace(url, s.recordOf) }

// followLink returns where a link to another site leads.
func (s *site) followLink(url weburl.URL) destination { return s.trace(url, s.probeOf) }

// trace goes along a URL's redirects. It stops before a repeat.
func (s *site) trace(url weburl.URL, outcomeOf func(weburl.URL) outcome) (d destination) {
	d.URL, d.outcome = string(url), outcomeOf(url)
	for d.location != "" && d.location != url && len(d.Redirects) < maxHops && !slices.Contains(d.Redirects, string(d.location)) {
		d.Redirects = append(d.Redirects, string(d.location))
		d.outcome = outcomeOf(d.location)
	}
	d.Status, d.Reason = d.status, d.reason
	if d.reason == reasonUnasked && s.queues[s.queueOf(weburl.URL(d.end()))] > 0 {
		d.Reason = reasonQueued
	}
	return d
}

// recordOf returns how a URL fared as a page or an asset.
func (s *site) recordOf(url weburl.URL) outcome {
	if n := s.find(string(url)); n != nil && n.outcome != "" {
		got := outcomeOf(n.outcome, n.status, n.reason)
		got.location, got.size = n.exit, n.size
		if n.location != nil {
			got.location = n.location.url
		}
		return got
	}
	if o := s.outside[s.key(url)]; o != nil {
		return o.asset
	}
	return outcome{reason: reasonUnasked}
}

// probeOf returns how a URL fared as a link to another site, which may redirect back to this one.
func (s *site) probeOf(url weburl.URL) outcome {
	if o := s.outside[s.key(url)]; o != nil && o.probe.reason != reasonUnasked {
		return o.probe
	}
	return s.recordOf(url)
}

func hostOrURL(r reference) string {
	if r.Status == 0 {
		return weburl.URL(r.end()).Host()
	}
	return r.end()
}

// noteUnchecked lists the URLs that are not known to be either sound or broken.
func (a *auditor) noteUnchecked(references []reference, noun string) {
	if references == nil {
		return
	}
	var reasons []string
	parts := partition(references, func(r reference) string { return r.Reason })
	for _, part := range parts[:min(len(parts), maxShown)] {
		reasons = append(reasons, fmt.Sprintf("%s (%s)", a.someLinks(part, noun), part[0].Reason))
	}
	if len(parts) > maxShown {
		reasons = append(reasons, "and more for other reasons")
	}
	a.reportLinks(references, "not-checked", lint.Note,
		fmt.Sprintf("The audit could not check %s, which may well be sound: %s.", plain.Counted(len(references), noun),
			strings.Join(reasons, "; ")),
		"Try those that matter in a browser.")
}
