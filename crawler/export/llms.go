package export

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// LLMs is an llms.txt file: the site's title, and then a section of links for each folder.
var LLMs = &Format{
	Name: "llms", Extensions: []string{"llms.txt"}, needs: needs{facts: true, descriptions: true}, whole: true, stream: newLLMs,
	readPages: fromFile(readLLMs), digest: listDigest,
}

type llmsWriter struct {
	w     io.Writer
	links []llmsLink
}

type llmsLink struct {
	url, title, description string
	depth                   int
}

func newLLMs(w io.Writer, _ layout) (writer, error) { return &llmsWriter{w: w}, nil }

func (f *llmsWriter) Write(r crawler.Record) error {
	if isListed(&r) {
		f.links = append(f.links, llmsLink{listedURL(&r), markdownLine(r.Title), markdownLine(r.Description), r.Depth})
	}
	return nil
}

func (f *llmsWriter) Close() error {
	if f.links == nil {
		return nil
	}
	home := slices.MinFunc(f.links, func(a, b llmsLink) int { return a.depth - b.depth })
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", cmp.Or(home.title, weburl.URL(home.url).Host()))
	if home.description != "" {
		fmt.Fprintf(&text, "\n> %s\n", home.description)
	}
	sections := f.sections(weburl.URL(home.url).Origin())
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		fmt.Fprintf(&text, "\n## %s\n\n", cmp.Or(name, "Pages"))
		for _, link := range sections[name] {
			fmt.Fprintf(&text, "- [%s](%s)", cmp.Or(link.title, markdownLine(link.url)), linkEscaper.Replace(link.url))
			// A description that the whole site shares says nothing of a page.
			if link.description != "" && link.description != home.description {
				text.WriteString(": " + link.description)
			}
			text.WriteString("\n")
		}
	}
	_, err := io.WriteString(f.w, text.String())
	return err
}

// sections groups the links by the first folder in which they differ, and those of other sites by their hosts.
func (f *llmsWriter) sections(origin string) map[string][]llmsLink {
	isOwn := func(link llmsLink) bool { return weburl.URL(link.url).Origin() == origin }
	var shared string
	for _, link := range f.links {
		if folder := folderOf(link.url); isOwn(link) {
			shared = cmp.Or(shared, folder)
			for !strings.HasPrefix(folder, shared) {
				shared = folderOf(strings.TrimSuffix(shared, "/"))
			}
		}
	}
	nameOf := func(link llmsLink) string {
		if !isOwn(link) {
			return weburl.URL(link.url).Host()
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(folderOf(link.url), shared), "/")
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		return markdownLine(name)
	}
	sizes, sections := map[string]int{}, map[string][]llmsLink{}
	for _, link := range f.links {
		sizes[nameOf(link)]++
	}
	for _, link := range f.links {
		name := nameOf(link)
		// A page such as /about/ only looks like a folder.
		if sizes[name] == 1 && folderOf(strings.TrimSuffix(link.url, "/")) == shared {
			name = ""
		}
		sections[name] = append(sections[name], link)
	}
	return sections
}

// folderOf returns a URL up to the last slash of its path.
func folderOf(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return url[:strings.LastIndexByte(url, '/')+1]
}

var (
	markdownEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "`", "\\`", "*", `\*`)
	linkEscaper     = strings.NewReplacer(`\`, "%5C", "(", "%28", ")", "%29")
	linkUnescaper   = strings.NewReplacer("%5C", `\`, "%28", "(", "%29", ")")
	llmsLine        = regexp.MustCompile(`^- \[.*?\]\((http\S+?)\)`)
)

// markdownLine returns a site's text as one line in which nothing is markup.
func markdownLine(text string) string {
	return markdownEscaper.Replace(strings.Join(strings.Fields(plain.Printable(text)), " "))
}

func readLLMs(r io.Reader, yield func(string, digest)) {
	for line := range lines(r) {
		if parts := llmsLine.FindStringSubmatch(line); parts != nil {
			url := linkUnescaper.Replace(parts[1])
			yield(url, digestOf(url))
		}
	}
}
