package audit_test

import (
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// auditNights audits a site, and then again after each change to it.
func auditNights(t *testing.T, s site, changes ...site) (result *audit.Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := crawler.Crawler{Transport: s, Store: &frontier.Memory{}, Assets: true}
		for _, change := range append([]site{nil}, changes...) {
			maps.Copy(s, change)
			var err error
			if result, err = audit.Crawl(t.Context(), c, audit.Options{}, origin); err != nil {
				t.Fatal(err)
			}
			c.Refresh = true
			time.Sleep(48 * time.Hour)
		}
	})
	checkShape(t, result)
	return result
}

func TestRefresh(t *testing.T) {
	t.Parallel()
	unlinked := story("home")
	for _, c := range []struct {
		name, want string
		changes    []site
	}{
		{"gone", "warning /a", []site{{"/": unlinked, "/a": nil}}},
		{"noindex", "warning /a", []site{{"/a": story("a", noindex)}}},
		{"closed to Googlebot alone", "warning /a", []site{{r: text(googlebot("/a")), "/": unlinked}}},
		{"sent home", "warning /a", []site{{"/a": redirect("/")}}},
		{"gone after a bad night", "warning /a", []site{{"/a": status(503)}, {"/": unlinked, "/a": nil}}},
		{"behind a login", "warning /a", []site{{"/a": page(loginForm)}}},
		{"another canonical URL", "warning /a", []site{{"/a": story("a", canonical("/"))}}},
		{"refused", "warning /a", []site{{"/a": status(403)}}},
		{"a soft 404", "warning /a", []site{{"/": unlinked, "/a": page(title("Page not found"))}}},
		{"moved", "", []site{{"/a": redirect("/b"), "/b": story("a")}}},
		{"a bad night", "", []site{{"/": unlinked, "/a": status(503)}}},
		{"it was hidden before", "", []site{{"/a": story("a", noindex)}, {"/": unlinked, "/a": nil}}},
		{"told last time", "", []site{{"/": unlinked, "/a": nil}, {}}},
	} {
		result := auditNights(t, site{"/": story("home", "/a"), "/a": story("a")}, c.changes...)
		if got := outline(result, "page-lost"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		for _, f := range result.Findings {
			if f.Level != lint.Note && f.ID != "page-lost" {
				t.Errorf("%s: there is also %+v", c.name, f)
			}
		}
	}
}

func TestWhatIsNoLongerLinkedRaisesNothing(t *testing.T) {
	t.Parallel()
	s := site{
		r: text(mapped), "/map.xml": sitemap("/gone"), "/": story("home", "/loop", "/old", `<img src="/gone.png">`),
		"/loop": redirect("/loop"), "/old": page("/gone", meta("robots", "no index")),
	}
	if before := auditNights(t, s); len(before.Findings) < 5 {
		t.Fatalf("there is too little to lose: %v", before.Findings)
	}
	after := auditNights(t, s, site{"/": story("home"), r: text("Sitemap: " + origin + "/new.xml\n"), "/new.xml": sitemap("/")})
	if len(after.Findings) > 0 {
		t.Errorf("found %+v", after.Findings)
	}
}

func TestASitemapThatItsIndexHasDroppedRaisesNothing(t *testing.T) {
	t.Parallel()
	s := site{r: text(mapped), "/": story("home"), "/map.xml": text(indexOfA), "/a": sitemap("/")}
	after := auditNights(t, s, site{"/map.xml": text(strings.ReplaceAll(indexOfA, "/a<", "/b<")), "/a": nil, "/b": sitemap("/")})
	if len(after.Findings) > 0 {
		t.Errorf("found %+v", after.Findings)
	}
}

func TestARefreshReportsWhatTheServerSaid(t *testing.T) {
	t.Parallel()
	notice := page(title("Back soon"), "<p>We are at work.")
	for name, change := range map[string]site{
		"gone":     {"/p0": nil, "/p1": nil, "/p2": nil, "/p3": nil},
		"a notice": {"/p0": notice, "/p1": notice, "/p2": notice, "/p3": notice},
		"noindex":  section("/p", 4, noindex, nil),
	} {
		result := auditNights(t, section("/p", 4, "<br>", nil), change)
		if got := outline(result, "page-lost"); got != "warning /p0 /p1 /p2 /p3" || (urlOf(t, result, "/p0").Title == "thing 0") != (name == "noindex") {
			t.Errorf("%s: got %q and %+v", name, got, urlOf(t, result, "/p0"))
		}
	}
}

func TestARefreshIsNoAllClearWhileRobotsTxtFails(t *testing.T) {
	t.Parallel()
	nights := []site{{r: status(503)}, {r: text(private)}}
	for i, want := range []string{"warning /robots.txt", ""} {
		result := auditNights(t, site{r: text(private), "/": story("home")}, nights[:i+1]...)
		if got := outline(result, "robots-server-error"); got != want {
			t.Errorf("night %d: got %q, want %q", i+1, got, want)
		}
	}
}
