package audit

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// ErrNoCrawl is the error for a store in which no crawl has begun.
var ErrNoCrawl = errors.New("the state holds no crawl: name a URL to audit")

// A site is a stored crawl, read into a graph.
type site struct {
	seeds    []string
	settings stored.Settings
	// folder is nil unless the site was read from the disk.
	folder *Folder
	// besideFolder counts the links to the folder's host that its base URL does not cover.
	besideFolder   int
	began, crawled time.Time
	// parked are the site's hosts at which the crawl gave up waiting.
	parked []frontier.Queue
	// queues counts by host the URLs that the crawl has yet to visit, and queued those of them that are on the site.
	queues map[string]int
	queued int
	// plain counts the pages that the crawl read without inspecting them.
	plain int
	// statuses counts, for each agent, the answers that it got on the site.
	statuses map[string]map[int]int
	// errorPages are the hashes of the content that came with 404 or 410.
	errorPages map[uint64]bool
	// These are set if some page has any.
	hasFragments, hasExternal, hasResources bool

	// outside holds what is known of URLs that are no part of the site, by key. Externals lists them in the order found.
	outside   map[string]*externalURL
	externals []*externalURL
	// otherHosts sums up the references to origins out of scope, by origin and in the order found.
	otherHosts    map[string]*otherHost
	otherHostList []*otherHost

	// nodes are indexed by id. Active are those that the checks look at: all but the stale.
	nodes, active []*node
	origins       []*origin
	byName        map[string]*origin
	tagSets       []*tagSet
	tagIndex      map[string]*tagSet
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

// mentions are the URLs in a record that may lie off the site, which shows only once all records are read.
type mentions struct {
	node                      *node
	from, location, canonical string
	inspected                 bool
}

func readSite(ctx context.Context, store frontier.Store, folder *Folder) (*site, error) {
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return nil, err
	}
	if job.Settings == nil || len(job.Seeds) == 0 {
		return nil, ErrNoCrawl
	}
	s := &site{
		seeds: job.Seeds, settings: *job.Settings, byName: map[string]*origin{}, tagIndex: map[string]*tagSet{},
		statuses: map[string]map[int]int{}, errorPages: map[uint64]bool{}, outside: map[string]*externalURL{},
		otherHosts: map[string]*otherHost{}, folder: folder,
	}
	// The queues are read first, so that a crawl which ends meanwhile still counts as cut short.
	if err := s.readQueues(ctx, store); err != nil {
		return nil, err
	}
	if folder != nil {
		s.seeds = []string{string(folder.base)}
	}
	for _, seed := range s.seeds {
		s.intern(nil, seed).seed = true
	}
	var pending []mentions
	for entry, err := range entries[crawler.Record](ctx, store) {
		if err != nil {
			return nil, err
		}
		switch record, facts := &entry.record, &entry.facts; {
		case facts.Probe != nil && facts.Probe.External:
			s.addExternalLink(facts.Probe)
		case facts.Probe != nil:
			s.addProbe(facts)
		case record.URL == "" || !s.covers(nil, record.URL) && s.find(record.URL) == nil:
		case record.Asset && s.byName[weburl.URL(record.URL).Origin()] == nil:
			s.addForeignAsset(record)
		default:
			n := s.addRecord(record, facts)
			r := mentions{n, record.From, record.Location, facts.Canonical, facts.Inspected}
			if n.refresh != "" {
				r.location, r.canonical = string(n.absolute(n.refresh)), ""
			}
			pending = append(pending, r)
		}
	}
	for _, r := range pending {
		s.resolve(r)
	}
	for _, n := range s.nodes {
		n.origin.audited = n.origin.audited || n.seed || !n.sitemap && !n.asset
		// A link to /ads.txt is not followed, because the probe has asked for it.
		if status := n.origin.adsStatus; n.outcome == "" && status >= http.StatusBadRequest && n.url.Path() == stored.AdsPath {
			n.outcome, n.status = crawler.Failed, status
		}
	}
	if folder != nil {
		s.markFiles(job.Seeds)
	}
	s.queued = s.countQueued()
	// A mistyped seed stays in the state, and must not take the place of the corrected one.
	answered := slices.IndexFunc(s.nodes, func(n *node) bool { return n.seed && (n.status != 0 || n.outcome == crawler.Blocked) })
	s.home = s.nodes[max(answered, 0)].end().origin
	return s, nil
}

// An entry is what a crawl has stored of one URL. R has the fields of its record that are wanted.
type entry[R any] struct {
	record R
	facts  stored.Facts
}

// urlOnly spares the decoding of a record's other fields.
type urlOnly struct{ URL weburl.URL }

// entries is the one place that reads what a crawl has stored for an audit.
func entries[R any](ctx context.Context, store frontier.Store) iter.Seq2[*entry[R], error] {
	return func(yield func(*entry[R], error) bool) {
		for raw, err := range store.Records(ctx, frontier.Filter{Facts: true}) {
			e := &entry[R]{}
			if !yield(e, errors.Join(err, stored.Decode(raw.Data, &e.record), stored.Decode(raw.Facts, &e.facts))) {
				return
			}
		}
	}
}

func (s *site) origin(name string) *origin {
	o := s.byName[name]
	if o == nil {
		o = &origin{index: len(s.origins), name: strings.Clone(name), byKey: map[string]id{}}
		s.origins, s.byName[o.name] = append(s.origins, o), o
	}
	return o
}

// cloudflarePath is where Cloudflare answers for itself on each site that it serves.
const cloudflarePath = "/cdn-cgi/"

// covers reports whether an absolute URL, or a path on the given origin, may be a part of the site.
func (s *site) covers(o *origin, link string) bool {
	if !strings.HasPrefix(link, "/") {
		return !strings.HasPrefix(weburl.URL(link).Path(), cloudflarePath) && (s.folder == nil || s.folder.covers(link))
	}
	return !strings.HasPrefix(link, cloudflarePath) && (s.folder == nil || s.folder.covers(o.name+link))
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
	url := s.settings.Clean(weburl.URL(o.name + link))
	key := url.Key()[len(o.name):]
	if i, ok := o.byKey[key]; ok {
		return s.nodes[i]
	}
	n := &node{id: id(len(s.nodes)), url: url, origin: o, rarities: &noRarities}
	s.nodes, o.byKey[key] = append(s.nodes, n), n.id
	return n
}

// key returns a URL's identity in this crawl. Facts hold URLs as the page wrote them.
func (s *site) key(url weburl.URL) string { return s.settings.Clean(url).Key() }

// find returns the node of an absolute URL, or nil.
func (s *site) find(url string) *node {
	if url == "" {
		return nil
	}
	if o := s.byName[weburl.URL(url).Origin()]; o != nil {
		if i, ok := o.byKey[s.key(weburl.URL(url))[len(o.name):]]; ok {
			return s.nodes[i]
		}
	}
	return nil
}

func (s *site) resolve(r mentions) {
	n := r.node
	onSite := func(link string) *node {
		if link == "" || link[0] != '/' && s.byName[weburl.URL(link).Origin()] == nil || !s.covers(n.origin, link) {
			return nil
		}
		return s.intern(n.origin, link)
	}
	n.location, n.canonical = onSite(r.location), onSite(r.canonical)
	if n.location == nil && r.location != "" {
		n.amend(func(own *rarities) { own.exit = weburl.URL(r.location) })
	}
	if n.canonical == nil && r.canonical != "" {
		n.amend(func(own *rarities) { own.foreignCanonical = n.absolute(r.canonical) })
	}
	for i, other := range n.alternates {
		if other.node == nil {
			n.alternates[i].node = s.find(string(other.url))
		}
	}
	if from := s.find(r.from); from != nil && from.outcome != "" {
		n.from = from
	}
	// A plain crawl keeps no links, but each record names the first that led to it.
	if !r.inspected && n.from != nil && !n.from.redirects() && !n.sitemap && !n.asset && s.settings.MaxDepth == 0 {
		n.from.links = append(n.from.links, n.id)
	}
}
