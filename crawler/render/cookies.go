package render

import (
	"context"
	"maps"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// The crawl's jar is the one store of cookies. The browser has only a copy of those that scripts may read, for document.cookie.

const (
	// markerName is a cookie that the browser has for each page's site, and that is never sent on. By putting it on a request,
	// the browser tells that the request is for the page's own site, and that its credentials mode allows cookies.
	markerName = "__mannerbot"
	// Past maxIdleSites, the copy of a site goes with its last page. Each sync reads the copies of all sites.
	maxIdleSites = 16
)

type cookieSet = map[cookies.Place]cookies.ScriptCookie

// A profile is one agent's part of the browser, with storage and cookies of its own.
type profile struct {
	id cdp.BrowserContextID

	mu    sync.Mutex              // held through a sync
	sites map[string]*siteCookies // by registrable domain
}

type siteCookies struct {
	pages  int       // in a tab now
	synced cookieSet // what the browser held after the last sync
}

// pageCookies keeps the browser's copy in step with the jar, for one page.
type pageCookies struct {
	tab     context.Context
	profile *profile
	jar     *cookies.Jar
	name    string // of the site
	site    *siteCookies
	url     *url.URL
	before  string // the page's Cookie header when it came
}

// enter must be followed by leave.
func (p *profile) enter(tab context.Context, page rendering.Page) *pageCookies {
	c := &pageCookies{tab: tab, profile: p, jar: page.Cookies}
	c.name = weburl.Domain(weburl.URL(page.URL).Host())
	c.url, _ = url.Parse(page.URL) // If it is too sloppy, no change is seen.
	c.before = c.sent()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sites[c.name] == nil {
		p.sites[c.name] = &siteCookies{}
	}
	c.site = p.sites[c.name]
	c.site.pages++
	return c
}

func (c *pageCookies) leave() {
	c.profile.mu.Lock()
	defer c.profile.mu.Unlock()
	c.site.pages--
	if c.site.pages > 0 || len(c.profile.sites) <= maxIdleSites {
		return
	}
	ctx, cancel := context.WithTimeout(c.tab, grace)
	defer cancel()
	if c.write(ctx, c.site.synced, nil) == nil {
		delete(c.profile.sites, c.name)
	}
}

// haveChanged reports whether the jar has other cookies for the page than when it was shown.
func (c *pageCookies) haveChanged() bool { return c.sent() != c.before }

func (c *pageCookies) sent() string {
	if c.url == nil {
		return ""
	}
	return cookies.Header(c.jar, c.url, "")
}

// sync puts what scripts have changed into the jar, and then what the jar has into the browser.
func (c *pageCookies) sync(ctx context.Context) error {
	live, cancel := context.WithCancel(c.tab)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	c.profile.mu.Lock()
	defer c.profile.mu.Unlock()

	held, err := c.read(live)
	if err != nil {
		return err
	}
	if c.site.synced != nil { // After a sync that broke off, what the browser holds says nothing of scripts.
		c.takeChanges(held)
	}
	c.site.synced = nil
	wanted := c.jar.ForScripts(c.name)
	wanted[c.marker()] = cookies.ScriptCookie{Value: "1"}
	if !maps.EqualFunc(held, wanted, hasSameValue) {
		if err := c.write(live, held, wanted); err != nil {
			return err
		}
		// The browser may refuse a cookie, which must not look as if a script had deleted it. Nor is what a script
		// has set meanwhile in step yet.
		written, err := c.read(live)
		if err != nil {
			return err
		}
		maps.DeleteFunc(wanted, func(place cookies.Place, _ cookies.ScriptCookie) bool { _, ok := written[place]; return !ok })
	}
	c.site.synced = wanted
	return nil
}

func hasSameValue(a, b cookies.ScriptCookie) bool { return a.Value == b.Value }

func (c *pageCookies) takeChanges(held cookieSet) {
	stored := c.jar.ForScripts(c.name)
	for place, cookie := range c.site.synced {
		// One that a server has set anew since then stays.
		if _, isHeld := held[place]; !isHeld && place.Name != markerName && hasSameValue(stored[place], cookie) {
			cookie.Expires = time.Unix(1, 0)
			c.jar.SetByScript(place, cookie)
		}
	}
	for place, cookie := range held {
		if old, isOld := c.site.synced[place]; !isOld || !hasSameValue(old, cookie) {
			c.jar.SetByScript(place, cookie)
		}
	}
}

func (c *pageCookies) marker() cookies.Place {
	if _, err := netip.ParseAddr(c.name); err == nil || !strings.Contains(c.name, ".") {
		return cookies.Place{Name: markerName, Domain: c.name, Path: "/"}
	}
	return cookies.Place{Name: markerName, Domain: "." + c.name, Path: "/"}
}

// read returns the browser's cookies of the site.
func (c *pageCookies) read(ctx context.Context) (cookieSet, error) {
	all, err := chromedp.CallBrowser(ctx, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: c.profile.id})
	held := cookieSet{}
	for _, found := range all.Cookies {
		place := cookies.Place{Name: found.Name, Domain: found.Domain, Path: found.Path}
		cookie := cookies.ScriptCookie{Value: found.Value, Secure: found.Secure}
		if !found.Session {
			cookie.Expires = time.Unix(int64(found.Expires), 0)
		}
		if found.PartitionKey == nil && place.Site() == c.name {
			held[place] = cookie
		}
	}
	return held, err
}

// write changes the browser's cookies from held to wanted.
func (c *pageCookies) write(ctx context.Context, held, wanted cookieSet) error {
	for place := range held {
		if _, isWanted := wanted[place]; isWanted {
			continue
		}
		if err := send(ctx, network.DeleteCookies, network.DeleteCookiesParams{Name: place.Name, Domain: place.Domain, Path: place.Path}); err != nil {
			return err
		}
	}
	for place, cookie := range wanted {
		if old, isHeld := held[place]; isHeld && hasSameValue(old, cookie) {
			continue
		}
		params := network.SetCookieParams{Name: place.Name, Value: cookie.Value, Domain: place.Domain, Path: place.Path, Secure: &cookie.Secure}
		if place.Name == markerName {
			params.HTTPOnly, params.SameSite = new(true), network.CookieSameSiteStrict
		}
		_ = send(ctx, network.SetCookie, params) // One that the browser refuses is still sent.
	}
	return ctx.Err()
}
