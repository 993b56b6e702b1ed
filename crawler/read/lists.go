package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	maxFeeds = 5
	// maxNesting is how many sitemaps may stand in a line, the first included.
	maxNesting = 5
)

// A list is a file that names URLs.
type list struct {
	url, from weburl.URL
	source    Source
	// isGuess is set for a usual place, at which a site need not have one.
	isGuess bool
	nesting int
}

var feedLinks = cascadia.MustCompile(`link[rel~=alternate i][href][type*="rss+xml" i], link[rel~=alternate i][href][type*="atom+xml" i]`)

// readSeed returns where the seed ends. The seed may be a sitemap or a feed itself.
func (m *mapper) readSeed(ctx context.Context) (weburl.URL, error) {
	seed, err := m.get(ctx, m.seed, "", max(m.Gate.MaxBytes, sitemap.MaxBytes))
	if err != nil {
		return m.seed, err
	}
	m.site[siteOf(seed.url)] = true
	if seed.Document == nil || sitemap.Looks(seed.body) {
		source := FromSitemap
		if strings.HasSuffix(seed.url.Path(), "/llms.txt") {
			source = FromLLMs
		}
		m.asked[seed.url.Key()] = true
		return seed.url, m.takeList(list{source: source, isGuess: true}, seed)
	}
	says, about := m.agent.Directives(seed.Tags), sitemap.Detail{}
	if !says.NoIndex {
		about.Title = seed.Document.Title
	}
	m.add(seed.url, FromSeed, about)
	if says.NoFollow {
		return seed.url, nil
	}
	base := seed.Document.BaseURL(seed.url, seed.Charset)
	for _, link := range seed.Document.Links {
		if target, err := base.Resolve(string(link.Href), seed.Charset); err == nil && !link.Nofollow {
			m.add(target, FromLink, sitemap.Detail{})
		}
	}
	tree, err := scan.Parse(seed.Text)
	if err != nil {
		return seed.url, err
	}
	feeds := goquery.NewDocumentFromNode(tree).FindMatcher(feedLinks)
	for _, feed := range feeds.Slice(0, min(feeds.Length(), maxFeeds)).EachIter() {
		m.enqueue(base, feed.AttrOr("href", ""), list{source: FromFeed})
	}
	return seed.url, nil
}

func (m *mapper) queueUsualLists(ctx context.Context, home weburl.URL) {
	rules := m.rulesFor(ctx, home)
	if rules == nil {
		return
	}
	root := weburl.URL(home.Origin() + "/")
	m.enqueue(root, "/llms.txt", list{source: FromLLMs, isGuess: true})
	for _, name := range rules.Sitemaps() {
		m.enqueue(root, name, list{source: FromSitemap})
	}
	if rules.Sitemaps() == nil {
		m.enqueue(root, "/sitemap.xml", list{source: FromSitemap, isGuess: true})
	}
}

// enqueue adds a list that a page or a file names. It may be on any host.
func (m *mapper) enqueue(from weburl.URL, ref string, l list) {
	if url, err := from.Resolve(ref, nil); err == nil && !m.asked[url.Key()] {
		l.url, l.from, m.asked[url.Key()] = url, from, true
		m.queue = append(m.queue, l)
	}
}

func (m *mapper) readList(ctx context.Context, l list) error {
	file, err := m.get(ctx, l.url, l.from, sitemap.MaxBytes)
	status, _ := errors.AsType[*StatusError](err)
	isAbsent := status != nil && status.Status < http.StatusInternalServerError && status.Status != http.StatusTooManyRequests
	switch {
	case l.isGuess && (isAbsent || errors.Is(err, fetch.ErrBlocked) || errors.Is(err, ErrNeedsLogin)):
		return nil
	case err != nil:
		return err
	}
	return m.takeList(l, file)
}

// takeList adds what a list names. What was read despite a fault still counts.
func (m *mapper) takeList(l list, file *reply) (err error) {
	if m.agent.Directives(file.Tags).NoFollow {
		return nil
	}
	var listed sitemap.Sitemap
	if l.source == FromLLMs {
		listed = linksInMarkdown(file)
	} else {
		listed, err = sitemap.Parse(file.body)
	}
	if l.isGuess && errors.Is(err, sitemap.ErrNotSitemap) && !errors.Is(err, sitemap.ErrBuried) {
		return nil
	}
	isOfSite := false
	for _, page := range listed.Pages {
		if target, err := file.url.Resolve(page, nil); err == nil && m.add(target, l.source, listed.Details[page]) {
			isOfSite = true
		}
	}
	if l.source == FromSitemap && listed.Pages != nil && !isOfSite {
		// A staging copy often has the live site's sitemap.
		return fmt.Errorf("it lists only URLs of another site, such as %.200s", listed.Pages[0])
	}
	if listed.Sitemaps != nil && l.nesting+1 >= maxNesting {
		return fmt.Errorf("the sitemaps that it lists are nested more than %d deep", maxNesting)
	}
	for _, part := range listed.Sitemaps {
		m.enqueue(file.url, part, list{source: FromSitemap, nesting: l.nesting + 1})
	}
	return err
}

// markdownLink allows one level of brackets in a target, as in a wiki's page names.
var markdownLink = regexp.MustCompile(`(!?)\[((?:[^\[\]\\\n]|\\.)*)\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))+)`)

// linksInMarkdown finds nothing in a web page, with which many sites answer any path.
func linksInMarkdown(file *reply) (listed sitemap.Sitemap) {
	text, _ := scan.Text(file.header, file.body)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) && file.Document != nil {
		return listed
	}
	listed.Details = map[string]sitemap.Detail{}
	for _, link := range markdownLink.FindAllStringSubmatch(string(text), sitemap.MaxURLs) {
		if isPicture, title, target := link[1] != "", link[2], link[3]; !isPicture && target[0] != '#' {
			listed.Pages, listed.Details[target] = append(listed.Pages, target), sitemap.Detail{Title: title}
		}
	}
	return listed
}
