package audit

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A site is a stored crawl, read into a graph.
type site struct {
	seeds    []string
	settings stored.Settings
	crawled  time.Time
	// queued counts the URLs that the crawl has yet to visit, and plain the pages that it read without inspecting them.
	queued, plain int

	nodes    []*node
	origins  []*origin
	byName   map[string]*origin
	tagSets  []*tagSet
	tagIndex map[string]*tagSet
	// home is the origin at which the first seed that answered ends up.
	home *origin
	// files are those that are in force on the site itself.
	files []*file
}

// An origin is a scheme, host and port.
type origin struct {
	index int
	name  string
	byKey map[string]id
	// audited is unset for an origin that only holds a sitemap.
	audited bool
	// adsStatus is what /ads.txt answered, and adsFile is set if that was one.
	adsStatus int
	adsFile   bool
	// notes and served have an element for each of the crawl's agents. A file is nil if it could not be read.
	notes  []*stored.Robots
	served []*file
	draft  *file
}

// A tagSet is what some pages say about themselves. A site has few distinct ones, so each is judged once.
type tagSet struct {
	index  int
	tags   []robots.Tag
	faulty []stored.Meta
}

// references are the URLs in a record that may lie off the site, which shows only once all records are read.
type references struct {
	node                      *node
	from, location, canonical string
	inspected                 bool
}

func readSite(ctx context.Context, store frontier.Store) (*site, error) {
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return nil, err
	}
	if job.Settings == nil || len(job.Seeds) == 0 {
		return nil, errors.New("the state holds no crawl: name a URL to audit")
	}
	s := &site{seeds: job.Seeds, settings: *job.Settings, byName: map[string]*origin{}, tagIndex: map[string]*tagSet{}}
	// The queues are read first, so that a crawl which ends meanwhile still counts as cut short.
	for queue, err := range store.Queues(ctx) {
		if err != nil {
			return nil, err
		}
		s.queued += queue.Entries
	}
	for _, seed := range job.Seeds {
		s.intern(nil, seed).seed = true
	}
	var pending []references
	for raw, err := range store.Records(ctx, frontier.Filter{Facts: true}) {
		var (
			record crawler.Record
			facts  stored.Facts
		)
		if err := errors.Join(err, stored.Decode(raw.Data, &record), stored.Decode(raw.Facts, &facts)); err != nil {
			return nil, err
		}
		if facts.Probe != nil {
			s.addProbe(&facts)
		} else if raw.Data != nil {
			pending = append(pending, references{s.addRecord(&record, &facts), record.From, record.Location, facts.Canonical, facts.Inspected})
		}
	}
	for _, r := range pending {
		s.resolve(r)
	}
	for _, n := range s.nodes {
		n.origin.audited = n.origin.audited || n.seed || !n.sitemap
		// A link to /ads.txt is not followed, because the probe has asked for it.
		if status := n.origin.adsStatus; n.outcome == "" && status >= http.StatusBadRequest && n.url.Path() == stored.AdsPath {
			n.outcome, n.status = crawler.Failed, status
		}
	}
	// A mistyped seed stays in the state, and must not take the place of the corrected one.
	answered := slices.IndexFunc(s.nodes, func(n *node) bool { return n.seed && (n.status != 0 || n.outcome == crawler.Blocked) })
	s.home = s.nodes[max(answered, 0)].end().origin
	return s, nil
}

func (s *site) origin(name string) *origin {
	o := s.byName[name]
	if o == nil {
		o = &origin{index: len(s.origins), name: strings.Clone(name), byKey: map[string]id{}}
		s.origins, s.byName[o.name] = append(s.origins, o), o
	}
	return o
}

// intern returns the node of an absolute URL, or of a path on the given origin.
func (s *site) intern(o *origin, link string) *node {
	if !strings.HasPrefix(link, "/") {
		o, link = s.origin(weburl.URL(link).Origin()), weburl.URL(link).Path()
	}
	// Nearly every path is its own key.
	if i, ok := o.byKey[link]; ok {
		return s.nodes[i]
	}
	url := weburl.URL(o.name + link)
	key := url.Key()[len(o.name):]
	if i, ok := o.byKey[key]; ok {
		return s.nodes[i]
	}
	n := &node{id: id(len(s.nodes)), url: url, origin: o}
	s.nodes, o.byKey[key] = append(s.nodes, n), n.id
	return n
}

// find returns the node of an absolute URL, or nil.
func (s *site) find(url string) *node {
	if url == "" {
		return nil
	}
	if o := s.byName[weburl.URL(url).Origin()]; o != nil {
		if i, ok := o.byKey[weburl.URL(url).Key()[len(o.name):]]; ok {
			return s.nodes[i]
		}
	}
	return nil
}

func (s *site) addRecord(record *crawler.Record, facts *stored.Facts) *node {
	n := s.intern(nil, record.URL)
	if n.outcome != "" && record.Outcome == crawler.Blocked {
		return n // A spelling with a session id has a record of its own if it is blocked. The page's counts.
	}
	if string(n.url) != record.URL {
		n.url = weburl.URL(record.URL)
	}
	n.outcome, n.status, n.title, n.reason = record.Outcome, record.Status, record.Title, record.Reason
	n.sitemap, n.ads, n.html = record.Sitemap, facts.Ads, strings.Contains(record.ContentType, "html") && (!record.Sitemap || facts.Misnamed)
	n.links, n.nofollow = s.internLinks(n, facts.Links), s.internLinks(n, facts.NofollowLinks)
	for _, resource := range facts.Resources {
		target := s.intern(n.origin, resource.URL)
		target.loaded, target.image = true, resource.Kind == scan.Image
		n.loads = append(n.loads, target.id)
	}
	if facts.Tags != nil || facts.FaultyTags != nil {
		n.tags = s.internTags(facts)
	}
	if n.answers = append(n.answers, facts.Refused...); record.Status != 0 && (record.Agent != "" || isRefusal(record.Status)) {
		n.answers = append(n.answers, stored.Answer{Agent: cmp.Or(record.Agent, s.settings.Agents[0]), Status: record.Status})
	}
	if record.Time.After(s.crawled) {
		s.crawled = record.Time
	}
	if n.fetched() && !facts.Inspected {
		s.plain++
	}
	return n
}

func (s *site) internLinks(from *node, links []string) []id {
	ids := make([]id, len(links))
	for i, link := range links {
		target := s.intern(from.origin, link)
		ids[i], target.linked = target.id, true
	}
	return ids
}

func (s *site) internTags(facts *stored.Facts) *tagSet {
	key := string(stored.Encode(stored.Facts{Tags: facts.Tags, FaultyTags: facts.FaultyTags}))
	set := s.tagIndex[key]
	if set == nil {
		set = &tagSet{index: len(s.tagSets), tags: facts.Tags, faulty: facts.FaultyTags}
		s.tagSets, s.tagIndex[key] = append(s.tagSets, set), set
	}
	return set
}

func (s *site) addProbe(facts *stored.Facts) {
	probe := facts.Probe
	if url := weburl.URL(probe.URL); url.Path() == stored.AdsPath {
		o := s.origin(url.Origin())
		o.adsFile, o.adsStatus = o.adsFile || probe.Status == http.StatusOK && !probe.HTML, probe.Status
		return
	}
	n := s.intern(nil, probe.URL)
	if n.answers = append(n.answers, facts.Refused...); probe.Agent != "" && probe.Status != 0 {
		n.answers = append(n.answers, probe.Answer)
	}
}

func (s *site) resolve(r references) {
	n := r.node
	onSite := func(link string) *node {
		if link == "" || link[0] != '/' && s.byName[weburl.URL(link).Origin()] == nil {
			return nil
		}
		return s.intern(n.origin, link)
	}
	n.location, n.canonical = onSite(r.location), onSite(r.canonical)
	if from := s.find(r.from); from != nil && from.outcome != "" {
		n.from = from
	}
	// A plain crawl keeps no links, but each record names the first that led to it.
	if !r.inspected && n.from != nil && !n.from.redirects() && !n.sitemap && s.settings.MaxDepth == 0 {
		n.from.links, n.linked = append(n.from.links, n.id), true
	}
}
