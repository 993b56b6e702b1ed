package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
)

func build(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func auditFolder(t *testing.T, dir, base string) *audit.Result {
	t.Helper()
	folder, err := audit.OpenFolder(dir, base)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	result, err := audit.Crawl(t.Context(), crawler.Crawler{Assets: true}, audit.Options{Folder: folder})
	if err != nil {
		t.Fatal(err)
	}
	checkShape(t, result)
	return result
}

func file(subject string, links ...string) string {
	text := title(subject) + prose(subject)
	for _, link := range links {
		text += `<a href="` + link + `">link</a>`
	}
	return text
}

func TestFolder(t *testing.T) {
	t.Parallel()
	dir := build(t, map[string]string{
		"robots.txt": private + "Crawl-delay: 3600\nDisallow: x\nSitemap: https://cdn.example/map.xml\n",
		"index.html": file("home", origin+"/leeks", "/kale", "/index.html", "/Kale", "/bare", "/café 1%25.html", "/private/a", "http://site.example/x", other) +
			`<a rel="nofollow" href="/unasked">link</a><img src="/a.png"><img src="/gone.png"><script src="` + other + `/a.js"></script>`,
		"leeks/index.html": file("leeks", "sowing.html"), "leeks/sowing.html": file("sowing"),
		"kale.html": file("kale"), "bare": "<!doctype html>" + file("bare"), "café 1%.html": file("café"), "a.png": "",
		"private/a.html": file("private") + noindex, "forgotten.html": file("beans", "/forgotten", "/lost"), "404.html": title("Not found"),
	})
	result := auditFolder(t, dir, origin)
	want := map[string]string{
		"broken-link":     "error /Kale / /index.html; error /unasked / /index.html; error /lost /forgotten",
		"broken-resource": "error /gone.png / /index.html", "orphan-page": "note /forgotten", "no-leading-slash": "error:4 ", "bad-crawl-delay": "note:3 ",
		"noindex-behind-disallow": "warning:2 /private/a",
	}
	for _, f := range result.Findings {
		if got := outline(result, f.ID); got != want[f.ID] {
			t.Errorf("%s: got %q, want %q", f.ID, got, want[f.ID])
		}
	}
	link, rule := first(t, result, "broken-resource"), first(t, result, "no-leading-slash")
	if !slices.Equal(link.Paths, []string{filepath.Join(dir, "index.html")}) || rule.Source != filepath.Join(dir, "robots.txt") {
		t.Errorf("the files are %v and %s", link.Paths, rule.Source)
	}
	if inlinks := urlOf(t, result, "/leeks/sowing.html").Inlinks; len(inlinks) != 1 || result.URLs[inlinks[0]].URL != origin+"/leeks/" {
		t.Errorf("the inlinks are %v", inlinks)
	}
	if slices.ContainsFunc(result.URLs, func(u audit.URL) bool { return u.URL == origin+"/kale.html" }) || len(result.Findings) != 8 {
		t.Errorf("got %v and %v", result.URLs, result.Findings)
	}
}

func TestAFolderWhoseRobotsTxtIsMisnamed(t *testing.T) {
	t.Parallel()
	result := auditFolder(t, build(t, map[string]string{"index.html": file("home"), "Robots.txt": private}), origin)
	if got := outline(result, "robots-wrong-name"); got != "warning /Robots.txt" {
		t.Errorf("got %q", got)
	}
}

func TestFolderBelowTheRoot(t *testing.T) {
	t.Parallel()
	result := auditFolder(t, build(t, map[string]string{
		"index.html": file("home", "/repo", "/repo/a", "/repo/gone", "/elsewhere") + adCode, "a.html": file("a"),
		"robots.txt": "User-agent: *\nDisallow: /\n", "sitemap.xml": "<urlset><url><loc>" + origin + "/repo/old</loc></url></urlset>",
	}), origin+"/repo")
	if len(result.Findings) != 2 || outline(result, "broken-link") != "error /repo/gone /repo/" || outline(result, "dead-in-sitemap") == "" ||
		!strings.Contains(strings.Join(result.LeftOut, ""), "robots.txt") {
		t.Errorf("got %+v and %q", result.Findings, result.LeftOut)
	}
}

func TestAFolderThatWasBuiltForAnotherAddress(t *testing.T) {
	t.Parallel()
	for _, built := range []string{other, "https://www.site.example", "http://site.example"} {
		dir := build(t, map[string]string{"index.html": file("home", built+"/", built+"/a", built+"/gone"), "a.html": file("a")})
		if fix := first(t, auditFolder(t, dir, origin), "nothing-read").Fix; !strings.Contains(fix, "--base-url "+built) {
			t.Errorf("the fix is %s", fix)
		}
	}
}

func TestFolderKeepsToItself(t *testing.T) {
	t.Parallel()
	top := build(t, map[string]string{
		"secret.html": file("secret"), "site/index.html": file("home", "/%2e%2e%2fsecret.html", "/out.html", "/latest/"),
		"site/v1/index.html": file("v1"),
	})
	for name, target := range map[string]string{"out.html": "../secret.html", "latest": "v1", "v1/up": ".."} {
		if err := os.Symlink(target, filepath.Join(top, "site", name)); err != nil {
			t.Skip(err)
		}
	}
	result := auditFolder(t, filepath.Join(top, "site"), origin)
	if slices.ContainsFunc(result.URLs, func(u audit.URL) bool { return u.Title == "secret" }) || urlOf(t, result, "/latest/").Title != "v1" ||
		len(result.LeftOut) != 1 || outline(result, "broken-link") != "error /%2e%2e%2fsecret.html /" {
		t.Errorf("got %+v and %q", result.URLs, result.LeftOut)
	}
	if _, err := audit.OpenFolder(t.TempDir(), origin); err == nil {
		t.Error("an empty folder is a site")
	}
}

// BenchmarkFolder reads and judges 2,000 pages of 100 links each.
func BenchmarkFolder(b *testing.B) {
	const pages, links = 2000, 100
	files := map[string]string{"index.html": file("home", "/p/0/")}
	for i := range pages {
		var paths []string
		for j := range links {
			paths = append(paths, fmt.Sprint(origin[:j%2*len(origin)], "/p/", (i*links+j+1)%pages, "/", "#top"[:j%2*len("#top")]))
		}
		files[fmt.Sprint("p/", i, "/index.html")] = file(fmt.Sprint("thing ", i), paths...)
	}
	folder, err := audit.OpenFolder(build(b, files), origin)
	if err != nil {
		b.Fatal(err)
	}
	defer folder.Close()
	for b.Loop() {
		if _, err := audit.Crawl(b.Context(), crawler.Crawler{}, audit.Options{Folder: folder}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestABuildForAnotherAddressSaysWhatWasNotFollowed(t *testing.T) {
	t.Parallel()
	for want, home := range map[bool]string{
		true:  file("home", "/about", other+"/", other+"/a", other+"/b"),
		false: file("home", "/about", "/a", other+"/"),
	} {
		result := auditFolder(t, build(t, map[string]string{"index.html": home, "about.html": file("us", "/", other+"/"), "a.html": file("a")}), origin)
		if got := strings.Contains(fmt.Sprint(result.LeftOut), "--base-url "+other); got != want {
			t.Errorf("for %s, left out: %q", home, result.LeftOut)
		}
	}
}

func TestAPageFarBehindANofollowLinkIsNotBlamedOnSize(t *testing.T) {
	t.Parallel()
	dir := build(t, map[string]string{
		"index.html": file("home") + `<a rel="nofollow" href="/a.html">link</a>`, "a.html": file("leeks", "/b.html"), "b.html": file("kale"),
	})
	result := auditFolder(t, dir, origin)
	if f := first(t, result, "allowed-but-unreachable"); f.Targets != 2 || !strings.Contains(f.Message, "marked nofollow") {
		t.Errorf("got %+v", result.Findings)
	}
}
