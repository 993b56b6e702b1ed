package login

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

func credentials() (*Credentials, *cookies.Jar) {
	seeds, jar := []weburl.URL{"http://wiki.a.test/", "https://b.test/"}, cookies.NewJar()
	header := http.Header{"Authorization": {"secret"}, "Accept-Language": {"de"}}
	return New(Settings{Header: header, Jar: jar, IsPrivate: true, Agents: []string{"bot"}, Seeds: seeds, Typed: seeds}), jar
}

func TestOnlyAPageOfTheSameSiteSpendsALogin(t *testing.T) {
	c, users := credentials()
	for _, want := range []struct {
		url     weburl.URL
		cause   Cause
		headers int
		cookies bool
	}{
		{"http://wiki.a.test/x", User, 2, true},
		{"https://wiki.a.test/x", "www.a.test", 2, true},
		{"https://files.a.test/x", "wiki.a.test", 0, true},
		{"https://b.test/x", "wiki.a.test", 1, false},
		{"https://b.test/x", Stranger, 1, false},
		{"https://mail.test/x", "wiki.a.test", 0, false},
		{"https://mail.test/inbox", "mail.test", 0, false},
		{"https://sso.test/", User, 0, true},
	} {
		if header, jar := c.For("bot", want.url, want.cause); len(header) != want.headers || (jar == users) != want.cookies {
			t.Errorf("%s, caused by %q, gets %v, and the user's cookies: %t", want.url, want.cause, header, jar == users)
		}
	}
}

func TestARobotsTxtGetsALoginOnlyFromItsOwnSite(t *testing.T) {
	c, _ := credentials()
	for _, want := range []struct {
		origin  string
		hop     weburl.URL
		cause   Cause
		isSpent bool
	}{
		{"https://b.test", "https://b.test/robots.txt", "wiki.a.test", true},
		{"https://b.test", "https://www.b.test/robots.txt", User, true},
		{"https://b.test", "https://b.test/logout", User, false},
		{"https://b.test", "https://wiki.a.test/secret", User, false},
		{"https://files.b.test", "https://files.b.test/robots.txt", "b.test", true},
		{"https://files.b.test", "https://files.b.test/robots.txt", "wiki.a.test", false},
		{"https://mail.test", "https://wiki.a.test/secret", "wiki.a.test", false},
	} {
		if got := c.AreSpent(want.hop, c.CauseOfHop(want.origin, want.hop, want.cause)); got != want.isSpent {
			t.Errorf("%+v: got %t", want, got)
		}
	}
}

func TestWhichRepliesRefuse(t *testing.T) {
	const form, hidden = `<form><input name=p type="password"></form>`, `<meta name=robots content="noindex,nofollow">`
	for _, c := range []struct {
		path, location, body string
		status               int
		want                 string
	}{
		{status: 401, want: "sure"},
		{status: 404},
		{status: 302, location: "/users/sign_in", want: "sure"},
		{status: 302, location: "https://sso.b.test/start", want: "sure"},
		{status: 303, location: "/enter?next=%2Fbeds", want: "sure"},
		{status: 302, location: "/beds/"},
		{status: 301, path: "/docs/auth", location: "/docs/auth/"},
		{status: 200, body: "<title>Login required - Garden</title><a href=/Special:UserLogin>log in</a>", want: "sure"},
		{status: 200, body: hidden + `<a href="/?title=Spezial:Anmelden&returnto=Beet">anmelden</a>`, want: "maybe"},
		{status: 200, body: "<title>Garden</title>" + form, want: "maybe"},
		{status: 200, body: "<title>start [Garden]</title><h1 id=a>Permission Denied</h1>" + form, want: "sure"},
		{status: 200, body: "<title>Log in</title>" + form, path: "/login"},
		{status: 200, body: form + strings.Repeat("leek ", 400)},
		{status: 200, body: "<title>Login</title>How our login works."},
	} {
		header := http.Header{"Location": {c.location}, "Content-Type": {"text/html"}}
		refusal := RefusalIn(weburl.URL("https://a.test"+cmp.Or(c.path, "/beds")), c.status, header, []byte(c.body))
		got := map[bool]string{true: "sure", false: "maybe"}[refusal.IsSure]
		if refusal.Why == "" {
			got = ""
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
