package export

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Sitemap is the pages that a search engine can use, in the protocol of sitemaps.org.
var Sitemap = &Format{
	Name: "sitemap", Extensions: []string{".xml"}, needs: needs{facts: true}, whole: true, stream: newSitemap,
	readPages: readSitemap, digest: listDigest,
}

// These are the protocol's limits on one file, less room for its first and last lines, and on one URL.
const maxSitemapURLs, maxSitemapBytes, maxSitemapURL = 50_000, 50<<20 - 1<<10, 2047

// A sitemapWriter holds one file's entries. If there are more, each full file goes beside the output, which becomes their index.
type sitemapWriter struct {
	w      io.Writer
	layout layout
	// origin is that of the first page. A sitemap may list no other.
	origin  string
	entries bytes.Buffer
	count   int
	// index has the entries for the files that are full, and files counts those.
	index bytes.Buffer
	files int
}

func newSitemap(w io.Writer, l layout) (writer, error) { return &sitemapWriter{w: w, layout: l}, nil }

func (s *sitemapWriter) Write(r crawler.Record) error {
	if !isListed(&r) {
		return nil
	}
	address := listedURL(&r)
	if s.origin == "" {
		s.origin = weburl.URL(address).Origin()
	}
	switch {
	case weburl.URL(address).Origin() != s.origin:
		return leaveOut(fmt.Errorf("a sitemap lists one site, and this one is for %s", s.origin))
	case len(address) > maxSitemapURL:
		return leaveOut(errors.New("its URL is too long for a sitemap"))
	}
	entry := "<url><loc>" + xmlText(address) + "</loc>" + lastmod(&r) + "</url>\n"
	if s.count == maxSitemapURLs || s.entries.Len()+len(entry) > maxSitemapBytes {
		if err := s.endFile(); err != nil {
			return err
		}
	}
	s.entries.WriteString(entry)
	s.count++
	return nil
}

func lastmod(r *crawler.Record) string {
	modified, err := http.ParseTime(r.Header.Get("Last-Modified"))
	// A server that makes a page for each request often gives the time of that.
	if err != nil || modified.Unix() <= 0 || !modified.Before(r.ContentTime().Truncate(time.Second)) {
		return ""
	}
	return "<lastmod>" + modified.UTC().Format(time.RFC3339) + "</lastmod>"
}

func (s *sitemapWriter) endFile() error {
	if s.layout.createBeside == nil {
		return fmt.Errorf("a sitemap of more than %d URLs is several files, so it needs a file's name", s.count)
	}
	s.files++
	extension := filepath.Ext(s.layout.path)
	name := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(s.layout.path, extension), s.files, extension)
	w, err := s.layout.createBeside(name)
	if err != nil {
		return err
	}
	fmt.Fprintf(&s.index, "<sitemap><loc>%s</loc></sitemap>\n", xmlText(s.origin+"/"+url.PathEscape(filepath.Base(name))))
	s.count = 0
	return writeSitemap(w, "urlset", &s.entries)
}

func (s *sitemapWriter) Close() error {
	if s.files == 0 {
		return writeSitemap(s.w, "urlset", &s.entries)
	}
	if err := s.endFile(); err != nil {
		return err
	}
	return writeSitemap(s.w, "sitemapindex", &s.index)
}

// writeSitemap empties the entries.
func writeSitemap(w io.Writer, element string, entries *bytes.Buffer) error {
	start := xml.Header + "<" + element + ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n"
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(start), entries, strings.NewReader("</"+element+">\n")))
	return err
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A builder takes everything.
	return escaped.String()
}

func readSitemap(name string, yield func(string, digest)) {
	read := func(name string) sitemap.Sitemap {
		data, _ := os.ReadFile(name)
		list, _ := sitemap.Parse(data)
		for _, page := range list.Pages {
			yield(page, digestOf(page))
		}
		return list
	}
	for _, part := range read(name).Sitemaps {
		base, _ := url.PathUnescape(path.Base(part))
		read(filepath.Join(filepath.Dir(name), filepath.Base(base)))
	}
}
