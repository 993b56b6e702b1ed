package audit

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unique"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

func (s *site) addRecord(record *crawler.Record, facts *stored.Facts) *node {
	n := s.intern(nil, record.URL)
	if n.outcome != "" && record.Outcome == crawler.Blocked {
		return n // A spelling with a session id has a record of its own if it is blocked. The page's counts.
	}
	if string(n.url) != record.URL {
		n.url = weburl.URL(record.URL)
	}
	setAsideKeptContent(record, facts)
	n.outcome, n.status, n.title = record.Outcome, record.Status, record.Title
	n.size, n.change = cmp.Or(facts.Size, record.Bytes), record.Change
	n.amend(func(r *rarities) { r.reason, r.sitemaps = record.Reason, facts.Sitemaps })
	if facts.TooLarge {
		n.size = int(cmp.Or(s.settings.MaxBytes, gate.DefaultMaxBytes)) + 1
	}
	n.sitemap, n.asset, n.loaded = record.Sitemap, record.Asset, n.loaded || record.Asset
	n.withheld, n.rendered = record.Withheld, record.Rendered
	n.partial = record.BlockedResources != nil || record.Rendered && record.Reason != "" && !record.Withheld
	n.ads, n.html = facts.Ads, strings.Contains(record.ContentType, "html") && (!record.Sitemap || facts.Misnamed) && !record.Asset
	n.links, n.nofollow = s.internLinks(n, facts.Links), s.internLinks(n, facts.NofollowLinks)
	if facts.Tags != nil || facts.FaultyTags != nil {
		n.tags = s.internTags(facts)
	}
	s.addDetails(n, facts)
	s.addResources(n, facts.Resources, record.BlockedResources)
	s.addAnswers(n, record, facts.Refused)
	if record.Time.After(s.crawled) {
		s.crawled = record.Time
	}
	if !record.Time.IsZero() && (s.began.IsZero() || record.Time.Before(s.began)) {
		s.began = record.Time
	}
	return n
}

// setAsideKeptContent leaves what the server said. On a bad night the state keeps a page's last good content beside that.
func setAsideKeptContent(record *crawler.Record, facts *stored.Facts) {
	isKept := record.Change == crawler.Unknown && !record.Captured.IsZero()
	switch isSoft404 := record.Status/100 == 2 && facts.Details != nil && facts.Details.NotFound; {
	case isSoft404 && record.Outcome == crawler.Failed:
		record.Outcome, record.Title = crawler.Fetched, ""
	case isKept && record.Outcome == crawler.Fetched && facts.Details != nil && facts.Details.Version == stored.DetailsVersion:
		record.Title = ""
	case isKept && record.Outcome != crawler.Fetched:
		today := stored.Audit{Inspected: true, Refused: facts.Refused}
		if httpstatus.IsGone(record.Status) {
			today.Details = facts.Details
		}
		record.Title, record.Bytes, *facts = "", 0, stored.Facts{Audit: today}
	}
}

func (s *site) internLinks(from *node, links []string) (ids []id) {
	ids = slices.Grow(ids, len(links))
	for _, link := range links {
		if s.covers(from.origin, link) {
			target := s.intern(from.origin, link)
			ids = append(ids, target.id)
		} else if s.folder != nil && !strings.Contains(link, cloudflarePath) {
			s.besideFolder++
			s.noteOtherHost(from, link, false)
		}
	}
	return ids
}

func (s *site) internTags(facts *stored.Facts) *tagSet {
	key := string(stored.Encode([]any{facts.Tags, facts.FaultyTags}))
	set := s.tagIndex[key]
	if set == nil {
		set = &tagSet{index: len(s.tagSets), tags: facts.Tags, faulty: facts.FaultyTags}
		s.tagSets, s.tagIndex[key] = append(s.tagSets, set), set
	}
	return set
}

// addResources takes what a page loads on the site, and what its browser was denied anywhere.
func (s *site) addResources(page *node, resources []stored.Resource, denied []string) {
	load := func(kind, url string) *node {
		target := s.intern(page.origin, url)
		target.loaded = true
		target.amend(func(r *rarities) { r.use = cmp.Or(r.use, kind) })
		page.loads = append(page.loads, target.id)
		return target
	}
	for _, resource := range resources {
		if s.covers(page.origin, resource.URL) {
			load(resource.Kind, resource.URL)
			s.hasResources = true
		}
	}
	for _, text := range denied {
		url, err := weburl.Parse(text)
		switch {
		case err != nil || !s.covers(nil, string(url)):
		case s.byName[url.Origin()] != nil:
			load(stored.Requested, string(url)).deniedToAudit = true
		default:
			s.addForeignRequest(page, stored.Requested, url).deniedToAudit = true
		}
	}
	page.loads = slices.Clip(distinct(page.loads))
}

func (s *site) addAnswers(n *node, record *crawler.Record, refused []stored.Answer) {
	last := stored.Answer{Agent: cmp.Or(record.Agent, s.settings.Agents[0]), Status: record.Status}
	answers := refused
	if requested := record.Status != 0 || !record.Time.IsZero(); requested && !slices.Contains(refused, last) {
		answers = append(answers, last)
	}
	for _, answer := range answers {
		s.countAnswer(answer)
		if answer.Status != 0 && (len(s.settings.Agents) > 1 || httpstatus.IsRefusal(answer.Status)) {
			n.addAnswers(answer)
		}
	}
}

func (n *node) addAnswers(answers ...stored.Answer) {
	n.amend(func(r *rarities) { r.answers = append(r.answers, answers...) })
}

func (s *site) countAnswer(answer stored.Answer) {
	if s.statuses[answer.Agent] == nil {
		s.statuses[answer.Agent] = map[int]int{}
	}
	s.statuses[answer.Agent][answer.Status]++
}

func (s *site) addDetails(n *node, facts *stored.Facts) {
	details := facts.Details
	switch {
	case n.asset:
	case n.gone():
		s.addErrorPage(details)
	case !n.fetched():
	case !facts.Inspected:
		s.plain++
	case details != nil:
		s.takeDetails(n, details)
	}
}

func (s *site) takeDetails(n *node, d *stored.Details) {
	for _, resource := range d.Foreign {
		if n.rendered && resource.Kind != scan.Image && s.covers(n.origin, resource.URL) {
			s.addForeignRequest(n, resource.Kind, weburl.URL(resource.URL))
		}
		s.noteOtherHost(n, resource.URL, true)
	}
	for _, link := range d.External {
		s.noteOtherHost(n, link, false)
	}
	s.hasFragments = s.hasFragments || d.Fragments != nil
	s.hasExternal = s.hasExternal || d.External != nil
	s.hasResources = s.hasResources || d.Foreign != nil
	n.title, n.withheld = cmp.Or(n.title, d.Title), n.withheld && d.Title == ""
	n.details = &details{
		description: d.Description, anchors: d.Anchors, content: d.Content, words: d.Words, rawWords: d.RawWords, renderedWords: d.RenderedWords,
		login: d.Login, notFound: d.NotFound, shell: d.Shell, isWhole: d.Version == stored.DetailsVersion,
	}
	if d.Refresh != "" {
		n.links, n.nofollow, n.loads, n.tags, d.Alternates = nil, nil, nil, nil, nil
	}
	n.amend(func(r *rarities) {
		r.refresh, r.badCanonical, r.ignoredCanonical, r.canonicals = d.Refresh, d.BadCanonical, d.IgnoredCanonical, d.Canonicals
		r.lateLinks = distinct(s.internLinks(n, d.LateLinks))
		for _, other := range d.Alternates {
			r.alternates = append(r.alternates, s.internAlternate(n, other))
		}
	})
}

// internAlternate shares its strings, since each page of a site in thirty languages names thirty others.
func (s *site) internAlternate(page *node, other stored.Alternate) alternate {
	lang, url := unique.Make(other.Lang).Value(), page.absolute(other.URL)
	if url.Origin() == page.origin.name && s.covers(nil, string(url)) {
		target := s.intern(page.origin, other.URL)
		return alternate{lang, target.url, target}
	}
	return alternate{lang: lang, url: url}
}

func (s *site) addErrorPage(details *stored.Details) {
	if details != nil && details.Content != 0 {
		s.errorPages[details.Content] = true
	}
}

func (s *site) addProbe(facts *stored.Facts) {
	probe := facts.Probe
	s.addErrorPage(facts.Details)
	if url := weburl.URL(probe.URL); url.Path() == stored.AdsPath {
		o := s.origin(url.Origin())
		o.adsFile, o.adsStatus = o.adsFile || probe.Status == http.StatusOK && !probe.HTML, probe.Status
		return
	}
	if !s.covers(nil, probe.URL) {
		return
	}
	n := s.intern(nil, probe.URL)
	n.addAnswers(facts.Refused...)
	if probe.Agent == "" || probe.Status == 0 && (probe.Blocked || probe.Fault == "") {
		return
	}
	s.countAnswer(probe.Answer)
	if probe.StandIn || probe.Status/100 == 3 {
		n.amend(func(r *rarities) { r.diverted = append(r.diverted, probe.Agent) })
	}
	if probe.Status != 0 {
		n.addAnswers(probe.Answer)
	}
}
