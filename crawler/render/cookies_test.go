package render

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/cookies"
)

var home = &url.URL{Scheme: "https", Host: "site.test", Path: "/"}

// cookiesSent lists each request with its Cookie header, in the order in which they came.
func (s *site) cookiesSent() (lines []string) {
	for _, r := range s.requests {
		path, _, _ := strings.Cut(strings.TrimPrefix(r.URL, origin), "?")
		lines = append(lines, strings.TrimSpace(path+" "+strings.Join(r.Header["Cookie"], "")))
	}
	return lines
}

func TestScriptsShareTheCrawlsCookies(t *testing.T) {
	s := newSite(t, nil)
	cookies.Store(s.jar, home, []string{"login=secret; HttpOnly", "old=1", "token=a", "__Host-odd=refused"})
	result := s.render(t, s.page(app(`(async () => {
		const seen = () => document.cookie.split("; ").sort().join() + "|";
		show(seen());
		document.cookie = "token=b; path=/"; document.cookie = "old=; path=/; max-age=0"; document.cookie = "login=mine; path=/";
		await fetch("/set?token=c");
		show(seen());
		document.cookie = "late=1; path=/elsewhere; domain=site.test";
	})()`)))
	equal(t, "what the script saw", shown(result), "old=1,token=a|token=c|")
	equal(t, "what was sent", s.cookiesSent(), []string{"/set login=secret; token=b; __Host-odd=refused"})
	equal(t, "what a later request gets", cookies.Header(s.jar, home.JoinPath("elsewhere"), ""), "late=1; login=secret; token=c; __Host-odd=refused")
}

func TestOnlyThePagesOwnSiteGetsCookiesAndOnlyIfItsScriptAllows(t *testing.T) {
	s := newSite(t, nil)
	cookies.Store(s.jar, home, []string{"login=1; Domain=site.test"})
	cookies.Store(s.jar, &url.URL{Scheme: "https", Host: "bank.test"}, []string{"bank=1; SameSite=None; Secure"})
	bank := s.page(app(""))
	bank.URL = "https://bank.test/"
	s.render(t, bank)
	s.render(t, s.page(app(`(async () => {
		for (const [url, credentials] of [["/a"], ["/b", "omit"], ["//my.site.test/c"], ["//my.site.test/d", "include"], ["//bank.test/e", "include"]]) {
			await fetch(url, {credentials}).catch(() => {});
		}
	})()`)))
	equal(t, "what was sent", s.cookiesSent(), []string{
		"/a login=1", "/b", "https://my.site.test/c", "https://my.site.test/d login=1", "https://bank.test/e",
	})
}

func TestAFileThatWasFetchedWithALoginIsNotLentToAnotherSite(t *testing.T) {
	s := newSite(t, nil)
	cookies.Store(s.jar, home, []string{"login=1"})
	page := s.page(`<script src="` + origin + `/me.js"></script>` + app(""))
	s.render(t, page)
	page.URL = "https://other.test/"
	s.render(t, page)
	equal(t, "what was sent", s.cookiesSent(), []string{"/me.js login=1", "/me.js"})
}

func TestAReloadIsToldWithWhetherACookieWasSet(t *testing.T) {
	for script, want := range map[string]string{
		`document.cookie = "zone=1"; location.reload()`:          "true true",
		`fetch("/set?a=1").then(() => location = location.href)`: "true true",
		`location.reload()`: "true false",
		`document.cookie = "zone=1"; location = "/other"`: "false true",
	} {
		s := newSite(t, nil)
		result := s.render(t, s.page(app(script)))
		equal(t, script, fmt.Sprint(result.Reloads, result.HasSetCookie), want)
	}
}
