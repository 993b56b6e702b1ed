package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/httpdate"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

const (
	// mergedLists is how many lists are read before the first URL is yielded, so that each can add to what the others say.
	// Fewer are, once they have named mergedLinks.
	mergedLists, mergedLinks = 12, 20_000
	// maxTitle is the length in bytes at which a title is cut, and maxYear the last that JSON can hold.
	maxTitle = 1 << 10
	maxYear  = 9999
)

// A Source is the kind of list in which a URL was first found.
type Source string

// The sources, in the order in which they are read.
const (
	FromSeed    Source = "seed"
	FromLink    Source = "link"
	FromFeed    Source = "feed"
	FromLLMs    Source = "llms.txt"
	FromSitemap Source = "sitemap"
)

// A Link is a URL of a site. Its title comes from the site, and may hold anything.
type Link struct {
	URL    string `json:"url"`
	Source Source `json:"source"`
	// Allowed says whether robots.txt lets the Gate's agent fetch the URL.
	Allowed  bool      `json:"allowed"`
	Title    string    `json:"title,omitempty"`
	Modified time.Time `json:"modified,omitzero"`
}

// Map yields each URL of a site once, from the seed's links and feeds, /llms.txt and the sitemaps. It requests only those lists.
// The site is the seed's host, with or without "www.", and the one that the seed redirects to.
//
// An error stands for one list that could not be read whole. The rest follows unless the loop ends.
func (r *Reader) Map(ctx context.Context, site string) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		s, err := r.newSession(site)
		if err != nil {
			yield(Link{}, err)
			return
		}
		m := &mapper{
			session: s, yield: yield, site: map[string]bool{siteOf(s.seed): true},
			links: map[string]*Link{}, asked: map[string]bool{}, rules: map[string]*robots.Rules{},
		}
		m.run(ctx)
	}
}

type mapper struct {
	*session
	yield   func(Link, error) bool
	stopped bool

	site  map[string]bool
	queue []list
	// asked and links go by a URL's key. A link is nil once it has been yielded, and until then it is in pending.
	asked   map[string]bool
	links   map[string]*Link
	pending []*Link
	// rules go by origin, and are nil if robots.txt could not be read.
	rules map[string]*robots.Rules
}

func (m *mapper) run(ctx context.Context) {
	home, err := m.readSeed(ctx)
	if err != nil {
		m.fail(m.seed, err)
	}
	if errors.Is(err, fetch.ErrNoRules) {
		return
	}
	m.queueUsualLists(ctx, home)
	for read := 0; len(m.queue) > 0 && !m.stopped && ctx.Err() == nil; read++ {
		next := m.queue[0]
		m.queue = m.queue[1:]
		if err := m.readList(ctx, next); err != nil && ctx.Err() == nil {
			m.fail(next.url, err)
		}
		if read >= mergedLists || len(m.pending) >= mergedLinks {
			m.flush(ctx)
		}
	}
	m.flush(ctx)
	if ctx.Err() != nil {
		m.emit(Link{}, ctx.Err())
	}
}

// siteOf returns what the URLs of one site have in common: all of the origin but the scheme and "www.".
func siteOf(url weburl.URL) string {
	_, host, _ := strings.Cut(url.Origin(), "://")
	return strings.TrimPrefix(host, "www.")
}

// add reports whether a URL is on the site.
func (m *mapper) add(url weburl.URL, source Source, about sitemap.Detail) bool {
	if !m.site[siteOf(url)] || len(url) > weburl.MaxLength {
		return false
	}
	link, known := m.links[url.Key()]
	if !known {
		link = &Link{URL: string(url), Source: source}
		m.links[url.Key()], m.pending = link, append(m.pending, link)
	}
	if link != nil {
		title := strings.ToValidUTF8(about.Title[:min(len(about.Title), maxTitle)], "")
		link.Title = cmp.Or(link.Title, strings.Join(strings.Fields(title), " "))
		if modified, ok := httpdate.Parse(about.Modified); ok && modified.After(link.Modified) && modified.Year() <= maxYear {
			link.Modified = modified
		}
	}
	return true
}

func (m *mapper) flush(ctx context.Context) {
	for _, link := range m.pending {
		// What was found in time still counts.
		if m.stopped || errors.Is(ctx.Err(), context.Canceled) {
			break
		}
		url := weburl.URL(link.URL)
		rules := m.rulesFor(ctx, url)
		link.Allowed, m.links[url.Key()] = rules != nil && rules.Check(url.Path()).Allowed, nil
		m.emit(*link, nil)
	}
	m.pending = nil
}

func (m *mapper) rulesFor(ctx context.Context, url weburl.URL) *robots.Rules {
	rules, known := m.rules[url.Origin()]
	if !known {
		var err error
		if rules, err = m.Gate.Rules(ctx, string(url)); err != nil {
			m.emit(Link{}, err)
		}
		m.rules[url.Origin()] = rules
	}
	return rules
}

func (m *mapper) fail(list weburl.URL, err error) {
	m.emit(Link{}, fmt.Errorf("cannot read %s: %w", list, err))
}

func (m *mapper) emit(link Link, err error) { m.stopped = m.stopped || !m.yield(link, err) }
