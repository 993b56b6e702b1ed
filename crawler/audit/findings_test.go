package audit_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const (
	r        = "/robots.txt"
	indexOfA = "<sitemapindex><sitemap><loc>/a</loc></sitemap></sitemapindex>"
)

// chainOf returns a site on which start leads through that many redirects to an empty text.
func chainOf(start string, hops int) site {
	s := site{"/": page(start)}
	for i := 1; i <= hops; i++ {
		next := fmt.Sprint("/", i)
		s[start], start = redirect(next), next
	}
	s[start] = text("")
	return s
}

func canonical(path string) string { return `<link rel="canonical" href="` + path + `">` }

func googlebot(path string) string { return "User-agent: Googlebot\nDisallow: " + path + "\n" }

// In a case, want is the outline of the findings with the id, so "" means silence.
type testCase struct {
	id, name, want string
	site           site
	adjust         func(*crawler.Crawler)
}

var cases = slices.Concat(ruleCases, pageCases, requestCases, ownerCases)

var ruleCases = []testCase{
	{"robots-server-error", "503", "error /robots.txt", site{r: status(503)}, nil},
	{"robots-server-error", "404", "", site{"/": page()}, nil},
	{"robots-refused", "403", "warning /robots.txt", site{r: status(403), "/": page()}, nil},
	{"robots-refused", "410", "", site{r: status(410), "/": page()}, nil},
	{"robots-bad-redirect", "loop", "warning /robots.txt", site{r: redirect(r), "/": page()}, nil},
	{"robots-bad-redirect", "to a page", "warning /robots.txt /", site{r: redirect("/"), "/": page()}, nil},
	{"html-not-robots", "not again after a redirect", "", site{r: redirect("/"), "/": page()}, nil},
	{"robots-bad-redirect", "six hops", "warning /robots.txt /1 /2 /3 /4 /5 /6", chainOf(r, 6), nil},
	{"robots-bad-redirect", "five hops", "", chainOf(r, 5), nil},
	{"robots-varies-by-agent", "other rules", "warning /robots.txt /private/",
		site{r: toBingbot(text(""), text(private)), "/": page()}, twoAgents},
	{"robots-varies-by-agent", "other comment", "", site{r: toBingbot(text("# hi\n"+private), text(private)), "/": page()}, twoAgents},

	{"sitemap-unreadable", "a linked page", "error:1 /map.xml", site{r: text(mapped), "/": page("/map.xml"), "/map.xml": page()}, nil},
	{"sitemap-unreadable", "a page in an index", "error:1 /a",
		site{r: text(mapped), "/": page(), "/map.xml": text(indexOfA), "/a": page()}, nil},
	{"allowed-but-unreachable", "a page in an index", "",
		site{r: text(mapped), "/": page(), "/map.xml": text(indexOfA), "/a": page()}, nil},
	{"dead-in-sitemap", "a link of a page named as one", "", site{r: text(mapped), "/": page(), "/map.xml": page("/gone")}, nil},
	{"broken-link", "on a page named as a sitemap", "error /gone /map.xml",
		site{r: text(mapped), "/": page("/map.xml"), "/map.xml": page("/gone")}, nil},
	{"broken-link", "to ads.txt", "error /ads.txt /", site{"/": page("/ads.txt")}, nil},
	{"broken-link", "to ads.txt, which is there", "", site{"/": page("/ads.txt"), "/ads.txt": text("x")}, nil},
	{"broken-link", "beside a forbidden session id", "error /a /",
		site{r: text("User-agent: *\nDisallow: /*?\n"), "/": page("/a", "/a?PHPSESSID=1")}, nil},

	{"rule-catches-neighbours", "folder and file", "note:2 /tmpl.html",
		site{r: text(googlebot("/tmp")), "/": page("/tmp/a", "/tmp", "/tmpl.html")}, nil},
	{"rule-catches-neighbours", "folder alone", "", site{r: text(googlebot("/tmp")), "/": page("/tmp/a", "/tmp?x")}, nil},
	{"rule-catches-neighbours", "prefix alone", "", site{r: text(googlebot("/tmp")), "/": page("/tmp1", "/tmp2")}, nil},
	{"rule-case-mismatch", "capital", "warning:2 /Private/a", site{r: text(private), "/": page("/Private/a")}, nil},
	{"rule-case-mismatch", "matches another URL", "", site{r: text(private), "/": page("/Private/a", "/private/b")}, nil},
	{"rule-case-mismatch", "both spellings", "", site{r: text(private + "Disallow: /Private/\n"), "/": page("/Private/a")}, nil},

	{"noindex-behind-disallow", "Googlebot", "warning:2 /a",
		site{r: text(googlebot("/a")), "/": page("/a"), "/a": page(meta("robots", "noindex"))}, nil},
	{"noindex-behind-disallow", "tag for another bot", "",
		site{r: text(googlebot("/a")), "/": page("/a"), "/a": page(meta("bingbot", "noindex"))}, nil},
	{"noindex-behind-disallow", "unwanted bot", "",
		site{r: text("User-agent: Yandex\nDisallow: /\n"), "/": page("/a"), "/a": page(meta("robots", "noindex"))}, nil},
	{"noindex-on-home", "header after a redirect", "error /en/ /",
		site{"/": redirect("/en/"), "/en/": serve(200, "", "X-Robots-Tag", "none")}, nil},
	{"noindex-on-home", "news alone", "", site{"/": page("/a", meta("googlebot-news", "noindex")),
		"/a": page(meta("robots", "noindex"))}, nil},
	{"malformed-meta", "unclosed", "warning /", site{"/": page(`<meta name="robots" content="nosnippet"</meta>`)}, nil},
	{"malformed-meta", "no content", "warning /", site{"/": page(`<meta name="robots" value="noindex">`)}, nil},
	{"malformed-meta", "misspelt, on two pages", "warning / /a",
		site{"/": page(meta("robots", "no index"), "/a"), "/a": page(meta("robots", "no index"))}, nil},
	{"malformed-meta", "misspelt header", "warning /", site{"/": serve(200, "", "X-Robots-Tag", "googlebot: nofolow")}, nil},
	{"malformed-meta", "in the body", "note /", site{"/": page("<body>", meta("robots", "nosnippet"))}, nil},
	{"malformed-meta", "rare values", "", site{"/": page(meta("robots",
		"ALL, dofollow, noodp, noimageai, max-image-preview:none, unavailable_after: Friday, 25 Nov 2050"))}, nil},
	{"conflicting-directives", "two tags", "warning /", site{"/": page(meta("robots", "index"), meta("robots", "noindex"))}, nil},
	{"conflicting-directives", "other scope", "",
		site{"/": page(meta("robots", "index, follow, max-image-preview:none"), meta("googlebot", "nofollow"))}, nil},

	{"sitemap-unreadable", "404", "error:1 /map.xml", site{r: text(mapped), "/": page()}, nil},
	{"sitemap-unreadable", "a page", "error:1 /map.xml", site{r: text(mapped), "/": page(), "/map.xml": page()}, nil},
	{"sitemap-unreadable", "blocked", "error:2 /map.xml",
		site{r: text(googlebot("/*.xml") + mapped), "/": page(), "/map.xml": sitemap("/")}, nil},
	{"sitemap-unreadable", "part of an index", "error:1 /part.xml", site{r: text(mapped), "/": page(),
		"/map.xml": text("<sitemapindex><sitemap><loc>" + origin + "/part.xml</loc></sitemap></sitemapindex>")}, nil},
	{"sitemap-unreadable", "moved", "", site{r: text(mapped), "/": page(), "/map.xml": redirect("/new.xml"),
		"/new.xml": sitemap("/")}, nil},
	{"sitemap-unreadable", "none declared", "", site{"/": page()}, nil},
	{"blocked-in-sitemap", "by its rule", "error:2 /private/a /private/b /map.xml",
		site{r: text(private + mapped), "/": page(), "/map.xml": sitemap("/private/a", "/private/b")}, nil},
	{"blocked-in-sitemap", "undeclared", "error:2 /private/a /sitemap.xml",
		site{r: text(private), "/": page(), "/sitemap.xml": sitemap("/private/a")}, nil},
	{"blocked-in-sitemap", "unwanted bots", "",
		site{r: text("User-agent: Baiduspider\nUser-agent: GPTBot\nDisallow: /\n" + mapped), "/": page(), "/map.xml": sitemap("/")}, nil},
	{"blocked-in-sitemap", "a linked feed", "", site{r: text(private), "/": page("/feed"), "/feed": sitemap("/private/a")}, nil},
	{"noindex-in-sitemap", "listed", "warning /a /map.xml",
		site{r: text(mapped), "/": page(), "/a": page(meta("robots", "noindex")), "/map.xml": sitemap("/a")}, nil},
	{"noindex-in-sitemap", "only linked", "", site{r: text(mapped), "/": page("/a"), "/a": page(meta("robots", "noindex")),
		"/map.xml": sitemap("/")}, nil},
	{"dead-in-sitemap", "gone and moved", "warning /a /map.xml; note /b /map.xml",
		site{r: text(mapped), "/": page(), "/b": redirect("/"), "/map.xml": sitemap("/a", "/b")}, nil},
	{"dead-in-sitemap", "only linked", "", site{r: text(mapped), "/": page("/a"), "/map.xml": sitemap("/")}, nil},

	{"redirect-to-blocked", "second hop", "warning:2 /private/c /a /b",
		site{r: text(private), "/": page("/a"), "/a": redirect("/b"), "/b": redirect("/private/c")}, nil},
	{"redirect-to-blocked", "both blocked", "",
		site{r: text(googlebot("/old")), "/": page("/old1"), "/old1": redirect("/old2"), "/old2": page()}, nil},
	{"redirect-loop", "entered once", "error /a /b /", site{"/": page("/a"), "/a": redirect("/b"), "/b": redirect("/a")}, nil},
	{"redirect-loop", "entered twice", "error /a /b /", site{"/": page("/a", "/b"), "/a": redirect("/b"), "/b": redirect("/a")}, nil},
	{"redirect-loop", "no Location", "error /a /", site{"/": page("/a"), "/a": status(302)}, nil},
	{"redirect-loop", "eleven hops", "error /a /1 /2 /3 /4 /5 /6 /7 /8 /9 /10 /11 /", chainOf("/a", 11), nil},
	{"redirect-loop", "ten hops", "", chainOf("/a", 10), nil},
	{"redirect-loop", "off the site", "", site{"/": page("/a"), "/a": redirect("https://other.example/")}, nil},
	{"canonical-to-blocked", "blocked", "warning:2 /private/a /", site{r: text(private), "/": page(canonical("/private/a"))}, nil},
	{"canonical-to-blocked", "gone", "warning /a /", site{"/": page(canonical("/a"))}, nil},
	{"canonical-to-blocked", "noindex", "warning /a /", site{"/": page(canonical("/a")), "/a": page(meta("robots", "noindex"))}, nil},
	{"canonical-to-blocked", "itself, or elsewhere", "",
		site{"/": page("/a", canonical("https://other.example/")), "/a": page(canonical("/a"), meta("robots", "noindex"))}, nil},
	{"blocked-resource", "script and image", "warning:2 /private/a.js /; note:2 /private/a.png /",
		site{r: text(private), "/": page(`<script src="/private/a.js"></script><img src="/private/a.png">`)}, nil},
	{"blocked-resource", "on a blocked page", "",
		site{r: text(googlebot("/a")), "/": page("/a"), "/a": page(`<script src="/a.js"></script>`)}, nil},
	{"broken-link", "from two pages", "error /gone / /a", site{"/": page("/a", "/gone"), "/a": page("/gone")}, nil},
	{"broken-link", "by redirect", "error /a /gone /", site{"/": page("/a"), "/a": redirect("/gone")}, nil},
	{"broken-link", "500", "warning /a /", site{"/": page("/a"), "/a": status(500)}, nil},
	{"broken-link", "blocked, refused or only listed", "",
		site{r: text(private + mapped), "/": page("/private/a", "/b"), "/b": status(403), "/map.xml": sitemap("/c")}, nil},

	{"ads-page-blocked", "own group", "error:2 /a",
		site{r: text("User-agent: Mediapartners-Google\nDisallow: /a\n"), "/": page("/a", adCode), "/a": page(adCode)}, nil},
	{"ads-page-blocked", "closed to search", "", site{r: text(googlebot("/a")), "/": page("/a"), "/a": page(adCode)}, nil},
	{"ads-txt-blocked", "ad code", "error:2 /ads.txt", site{r: text("User-agent: *\nDisallow: /ads\n"), "/": page(adCode)}, nil},
	{"ads-txt-blocked", "the file alone", "error:2 /ads.txt", site{r: text(googlebot("/ads")), "/": page(), "/ads.txt": text("x")}, nil},
	{"ads-txt-blocked", "an error page in its place", "", site{r: text(googlebot("/ads")), "/": page(), "/ads.txt": page()}, nil},

	{"allowed-but-unreachable", "behind a rule", "warning:2 /a /b /hub",
		site{r: text(googlebot("/hub")), "/": page("/hub"), "/hub": page("/a"), "/a": page("/b"), "/b": page()}, nil},
	{"allowed-but-unreachable", "behind a tag", "warning /a /", site{"/": page("/a", meta("googlebot", "nofollow")), "/a": page()}, nil},
	{"allowed-but-unreachable", "behind a marked link", "note /a /", site{"/": page(`<a rel="nofollow" href="/a">`)}, nil},
	{"allowed-but-unreachable", "for ads", "note:2 /a /hub",
		site{r: text("User-agent: AdsBot-Google\nDisallow: /hub\n"), "/": page("/hub"), "/hub": page("/a"), "/a": page()}, nil},
	{"allowed-but-unreachable", "listed", "", site{r: text(googlebot("/hub") + mapped), "/": page("/hub"), "/hub": page("/a"), "/a": page(),
		"/map.xml": sitemap("/a")}, nil},
	{"allowed-but-unreachable", "an unread page may link to it", "",
		site{r: text(private + googlebot("/hub")), "/": page("/hub", "/private/"), "/hub": page("/a"), "/a": page()}, nil},
	{"refused-by-server", "the second agent", "warning /", site{"/": toBingbot(status(403), page())}, twoAgents},
	{"refused-by-server", "the first agent", "warning /", site{"/": toBingbot(page(), status(403))}, twoAgents},
	{"refused-by-server", "all alike", "note /a", site{"/": page("/a"), "/a": status(401)}, twoAgents},
	{"refused-by-server", "none", "", site{"/": page("/a"), "/ads.txt": status(403)}, twoAgents},

	{"not-inspected", "closed", "note /private/a", site{r: text(private), "/": page("/private/a")}, nil},
	{"not-inspected", "open to the second agent", "", site{r: text(googlebot("/a")), "/": page("/a"), "/a": page()}, twoAgents},
}

func TestFindings(t *testing.T) {
	t.Parallel()
	for _, c := range cases {
		t.Run(c.id+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			result := judge(t, crawl(t, c.site, c.adjust), audit.Options{})
			checkShape(t, result)
			if got := outline(result, c.id); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, f := range result.Findings {
				if f.ID == c.id {
					t.Log(f.Message, "|", f.Fix)
				}
			}
		})
	}
}

// checkShape holds a result to what is true of all findings.
func checkShape(t *testing.T, result *audit.Result) {
	t.Helper()
	for i, f := range result.Findings {
		if f.Message == "" || f.Fix == "" || strings.Contains(f.Message+f.Fix, "%!") {
			t.Errorf("%s has the message %q and the fix %q", f.ID, f.Message, f.Fix)
		}
		if !slices.Contains(audit.IDs(), f.ID) && !slices.Contains(lint.IDs(), f.ID) {
			t.Errorf("%s is not a listed id", f.ID)
		}
		if f.Targets > len(f.URLs) {
			t.Errorf("%s has %d targets among %v", f.ID, f.Targets, f.URLs)
		}
		if before := result.Findings[max(i-1, 0)]; cmp.Or(before.Level.Compare(f.Level), before.Pages-f.Pages) < 0 &&
			f.ID != "ads-txt-blocked" {
			t.Errorf("%s stands before the heavier %s", before.ID, f.ID)
		}
	}
}

func TestEveryDocumentedIDFiresAndStaysSilent(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "## On a site")
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)`").FindAllStringSubmatch(section, -1) {
		documented = append(documented, row[1])
	}
	slices.Sort(documented)
	if !slices.Equal(documented, audit.IDs()) {
		t.Errorf("the manual lists %v, and IDs %v", documented, audit.IDs())
	}
	for _, id := range documented {
		fires := map[bool]bool{}
		for _, c := range cases {
			if c.id == id {
				fires[c.want != ""] = true
			}
		}
		// TestDraft and TestRefresh have the rest.
		if len(fires) != 2 && !strings.HasPrefix(id, "draft-") && id != "page-lost" {
			t.Errorf("%s needs a case in which it fires and one in which it does not", id)
		}
	}
}
