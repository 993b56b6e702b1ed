package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

const robotsName, indexName = "robots.txt", "index.html"

// A Folder is a built site on the disk. An audit reads it as the site at its base URL, with no network and no delay.
// The path /a is the file a, a.html or a/index.html, in exact letter case on any system.
type Folder struct {
	dir  string
	root *os.Root
	// base ends in a slash.
	base weburl.URL
	// files holds the name of each file, and pages those of the HTML ones.
	files map[string]bool
	pages []string
	// exits are the symbolic links that lead out of the folder. What lies there is taken to exist, and is not read.
	exits map[string]bool
	// rules is the folder's robots.txt, or nil.
	rules []byte
}

// OpenFolder lists a folder. Close it after the audit.
func OpenFolder(dir, baseURL string) (*Folder, error) {
	base, err := weburl.Typed(baseURL)
	if err != nil {
		return nil, err
	}
	if strings.Contains(string(base), "?") {
		return nil, fmt.Errorf("the base URL %s has a query: give the address of the folder itself", base)
	}
	f := &Folder{dir: dir, base: weburl.URL(strings.TrimSuffix(string(base), "/") + "/"), files: map[string]bool{}, exits: map[string]bool{}}
	if f.root, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	err = f.list(".", nil)
	if err == nil && f.pages == nil {
		err = fmt.Errorf("%s holds no HTML file: name the folder that the site was built into", dir)
	}
	if err == nil && f.exits[robotsName] {
		err = fmt.Errorf("%s is a symbolic link out of the folder: put a copy in its place", f.pathOf(robotsName))
	}
	if err == nil && f.files[robotsName] && f.base.Path() == "/" {
		f.rules, err = f.root.ReadFile(robotsName)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// list follows symbolic links within the folder. Above holds the folders that it is in, so that a circle ends.
func (f *Folder) list(dir string, above []fs.FileInfo) error {
	info, err := f.root.Stat(dir)
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return err
	}
	entries, err := fs.ReadDir(f.root.FS(), dir)
	for _, entry := range entries {
		name, mode := path.Join(dir, entry.Name()), entry.Type()
		if mode == fs.ModeSymlink {
			target, err := f.root.Stat(name)
			if err != nil {
				if _, err := os.Stat(f.pathOf(name)); err == nil {
					f.exits[name] = true
				}
				continue
			}
			mode = target.Mode()
		}
		switch {
		case mode.IsDir() && entry.Name() != ".git":
			err = errors.Join(err, f.list(name, append(above, info)))
		case mode.IsRegular():
			f.files[name] = true
			if strings.Contains(mime.TypeByExtension(path.Ext(name)), "html") {
				f.pages = append(f.pages, name)
			}
		}
	}
	return err
}

func (f *Folder) covers(url string) bool {
	return strings.HasPrefix(url+"/", string(f.base))
}

// urlOf returns the usual address of a file.
func (f *Folder) urlOf(name string) string {
	if path.Base(name) == indexName {
		name = strings.TrimSuffix(name, indexName)
	}
	address, _ := f.base.Resolve("./"+syntaxOfURLs.Replace(name), nil) // A relative path always resolves.
	return string(address)
}

// syntaxOfURLs escapes only what a link to the file must, so that both spell it alike.
var syntaxOfURLs = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23", `\`, "%5C", " ", "%20", "\t", "%09", "\n", "%0A", "\r", "%0D")

// fileOf returns the name of the file that a URL stands for, or "". LacksSlash is set if a server would add one first.
func (f *Folder) fileOf(address string) (name string, lacksSlash bool) {
	address, _, _ = strings.Cut(address, "?")
	if address+"/" == string(f.base) {
		return indexName, true
	}
	rest, isInside := strings.CutPrefix(address, string(f.base))
	name, err := url.PathUnescape(rest)
	candidates := []string{name, name + ".html", name + "/" + indexName}
	if name == "" || strings.HasSuffix(name, "/") {
		candidates = []string{name + indexName}
	}
	i := slices.IndexFunc(candidates, func(name string) bool { return f.files[name] })
	switch {
	case !isInside || err != nil:
		return "", false
	case i >= 0:
		return candidates[i], i == 2
	}
	for name = path.Clean(name); name != path.Dir(name); name = path.Dir(name) {
		if f.exits[name] {
			return name, false
		}
	}
	return "", false
}

func (f *Folder) pathOf(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *Folder) pathsOf(urls []string) (paths []string) {
	for _, url := range urls {
		if name, _ := f.fileOf(url); name != "" && !slices.Contains(paths, f.pathOf(name)) {
			paths = append(paths, f.pathOf(name))
		}
	}
	return paths
}

// prepare has a crawler read the folder, and returns every page as a seed.
func (f *Folder) prepare(c *crawler.Crawler) []string {
	c.Transport, c.Proxy, c.Resolve, c.CheckExternal = folderTransport{f}, nil, nil, false
	c.Delay, c.AddressDelay, c.Rate, c.Scope = -1, -1, 0, crawler.ScopeHost
	seeds := []string{string(f.base)}
	for _, name := range f.pages {
		url := f.urlOf(name)
		matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) }
		if (c.Include == nil || slices.ContainsFunc(c.Include, matches)) && !slices.ContainsFunc(c.Exclude, matches) {
			seeds = append(seeds, url)
		}
	}
	return seeds
}

// robotsCopy returns the robots.txt by which the site is judged.
func (f *Folder) robotsCopy() *robots.Copy {
	if f.rules == nil {
		return &robots.Copy{Status: http.StatusNotFound}
	}
	return &robots.Copy{Status: http.StatusOK, Body: f.rules}
}

// rulesForCrawl returns the robots.txt that the crawl gets. Reading one's own files is no request, so no rule or delay binds it.
func (f *Folder) rulesForCrawl(origin string) (text string) {
	if origin != f.base.Origin() {
		return "User-agent: *\nDisallow: /\n"
	}
	for _, line := range robotstxt.Parse(robotstxt.Text(f.rules, robotstxt.RFC), robotstxt.RFC).Sitemaps {
		text += "Sitemap: " + line.Value + "\n"
	}
	if text == "" && f.files["sitemap.xml"] {
		text = "Sitemap: " + f.urlOf("sitemap.xml") + "\n"
	}
	return text
}

// A folderTransport answers every request itself. Other origins have nothing.
type folderTransport struct{ *Folder }

// hasLinks matches the media types whose content an audit looks at.
var hasLinks = regexp.MustCompile(`^text/|xml|html|javascript|json|gzip`)

func (f folderTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	address := weburl.URL(r.URL.String())
	reply := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, ContentLength: -1, Request: r}
	switch name, lacksSlash := f.fileOf(string(address)); {
	case address.Path() == "/"+robotsName:
		reply.Body = io.NopCloser(bytes.NewBufferString(f.rulesForCrawl(address.Origin())))
	case name == "":
		reply.StatusCode = http.StatusNotFound
	case f.exits[name]:
		reply.Header.Set("Content-Type", "application/octet-stream")
	case lacksSlash:
		// The page's relative links need the slash.
		folder, _, _ := strings.Cut(string(address), "?")
		reply.StatusCode = http.StatusMovedPermanently
		reply.Header.Set("Location", folder+"/"+string(address[len(folder):]))
	default:
		// The file says which charset it has, and shows its type if its name does not.
		mediaType, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
		if mediaType != "" {
			reply.Header.Set("Content-Type", mediaType)
		}
		if mediaType == "" || hasLinks.MatchString(mediaType) {
			file, err := f.root.Open(name)
			if err != nil {
				reply.StatusCode = http.StatusForbidden // As a server would.
				break
			}
			reply.Body = file
		}
	}
	return reply, nil
}
