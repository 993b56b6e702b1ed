package export

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// searchBot is the one by which a page counts as indexable, as in an audit.
const searchBot = "Googlebot"

// listingRecords yields a stored crawl for a list of its pages. From its facts, each record gains what the list goes by:
// Canonical, Description, the header Last-Modified, and NoIndex if a search engine cannot use the page for any reason.
func listingRecords(ctx context.Context, store frontier.Store, bodies bool) iter.Seq2[crawler.Record, error] {
	return func(yield func(crawler.Record, error) bool) {
		l, err := newLister(ctx, store)
		if err != nil {
			yield(crawler.Record{}, err)
			return
		}
		for raw, err := range crawler.Visits(ctx, store, bodies) {
			var record crawler.Record
			if err == nil {
				record, err = l.describe(ctx, raw)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

type lister struct {
	store frontier.Store
	bot   robots.Agent
	// agent is the crawl's own, and rules has what its copy of each origin's robots.txt says to the bot. Nil forbids nothing.
	agent string
	rules map[string]*robots.Rules
}

func newLister(ctx context.Context, store frontier.Store) (*lister, error) {
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return nil, err
	}
	bot, err := robots.NewAgent(searchBot)
	return &lister{store: store, bot: bot, agent: job.Settings.Agents[0], rules: map[string]*robots.Rules{}}, err
}

func (l *lister) describe(ctx context.Context, visit *crawler.Visit) (crawler.Record, error) {
	r, url := visit.Record, requested(&visit.Record)
	if !isPage(&r) {
		return r, nil
	}
	var audit stored.Audit
	if err := visit.FactsOf(stored.AuditName, &audit); err != nil {
		return r, err
	}
	details := cmp.Or(audit.Details, &stored.Details{})
	if audit.Inspected {
		// An audit knows which canonical links a search engine ignores.
		r.Canonical = string(url.Expand(audit.Canonical))
	} else {
		r.Canonical = cmp.Or(visit.Facts.OtherCanonical, r.Canonical)
	}
	r.Description = cmp.Or(r.Description, details.Description, descriptionIn(&r))
	r.Header, r.Body, r.DOM = http.Header{"Last-Modified": {visit.Facts.Modified}}, nil, nil

	allowed, err := l.allows(ctx, url)
	r.NoIndex = !allowed || l.bot.Directives(visit.Facts.Tags).NoIndex || details.Refresh != "" || details.NotFound || details.Login
	return r, err
}

func descriptionIn(r *crawler.Record) string {
	if r.Body == nil {
		return ""
	}
	var page scan.Document
	text, _ := scan.Page(r.Header, r.Body)
	page.Read(text)
	for _, meta := range page.Metas {
		if meta.Name == "description" {
			return meta.Content
		}
	}
	return ""
}

func (l *lister) allows(ctx context.Context, url weburl.URL) (bool, error) {
	rules, known := l.rules[url.Origin()]
	if !known {
		note, err := stored.ReadRobots(ctx, l.store, l.agent, url.Origin())
		if err != nil {
			return false, err
		}
		if note.Copy != nil {
			rules = note.Copy.For(l.bot)
		}
		l.rules[url.Origin()] = rules
	}
	return rules == nil || rules.Check(string(url)).Allowed, nil
}

// isListed reports whether a record from listingRecords is an indexable, canonical page.
func isListed(r *crawler.Record) bool {
	isCanonical := r.Canonical == "" || weburl.URL(r.Canonical).Key() == weburl.URL(r.URL).Key()
	return isPage(r) && isCanonical && !r.NoIndex && !r.Asset && r.Method == "" && !strings.Contains(r.URL, "#")
}

// listedURL returns a page's URL without any session id.
func listedURL(r *crawler.Record) string {
	if url := weburl.URL(r.URL); url.HasSessionID(url.Key()) {
		return url.Key()
	}
	return r.URL
}

func listDigest(r *crawler.Record) digest {
	if !isListed(r) {
		return noPage
	}
	return digestOf(listedURL(r))
}
