package export

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A rewriter points one document's references at the files of the mirror, and the rest at the web.
type rewriter struct {
	mirror   *mirror
	document *document
	name     string
	base     weburl.URL
	// charset is the one in which a browser writes the query of a reference.
	charset encoding.Encoding
}

func (m *mirror) relink(key string, file []byte) []byte {
	d := m.documents[key]
	text := bytes.TrimPrefix(file, []byte(bom))
	mark := file[:len(file)-len(text)]
	r := rewriter{mirror: m, document: d, name: m.files.folder.Name(key), base: d.url}
	if d.kind.isPage() {
		r.base, r.charset = baseOf(d.url, text, d.kind == xhtmlFile, d.charset), d.charset
	}
	if d.kind == cssFile {
		return append(bytes.Clone(mark), assets.RewriteCSS(text, r.asset)...)
	}
	text = assets.RewriteHTML(text, r.asset, r.link, r.edit)
	if d.kind.isPage() {
		text = withFirstInHead(text, m.policy)
	}
	return append(bytes.Clone(mark), text...)
}

// baseOf returns the URL against which a page's references are read.
func baseOf(url weburl.URL, page []byte, isXHTML bool, charset encoding.Encoding) weburl.URL {
	if isXHTML {
		page = scan.WithEndTags(page)
	}
	var scanned scan.Document
	scanned.Read(page)
	return scanned.BaseURL(url, charset)
}

func (r *rewriter) asset(reference string) string {
	if target, err := r.base.Resolve(reference, r.charset); err == nil && r.mirror.fileOf(target, "") == "" {
		r.mirror.missing[target.Key()] = true
	}
	return r.link(reference)
}

// fileScheme allows for the characters that a browser drops from a URL.
var fileScheme = regexp.MustCompile(`(?i)^[\x00-\x20]*f\s*i\s*l\s*e\s*:`)

func (r *rewriter) link(reference string) string {
	target, err := r.base.Resolve(reference, r.charset)
	switch {
	case errors.Is(err, weburl.ErrNotWeb) && !fileScheme.MatchString(reference):
		return reference
	case err != nil:
		// It led nowhere on the web, and from the disk it could lead to the reader's own files.
		return "about:blank"
	}
	fragment := ""
	if i := strings.IndexByte(reference, '#'); i >= 0 {
		fragment = reference[i:]
	}
	if route := rendering.Route(reference); route != "" {
		if name := r.mirror.fileOf(target, route); name != "" {
			return relative(r.name, name)
		}
	}
	if name := r.mirror.fileOf(target, ""); name != "" {
		return relative(r.name, name) + fragment
	}
	return string(target) + fragment
}

// relative returns the reference that leads from one file to another.
func relative(from, to string) string {
	folders, parts := strings.Split(from, "/"), strings.Split(to, "/")
	folders = folders[:len(folders)-1]
	for len(folders) > 0 && len(parts) > 1 && folders[0] == parts[0] {
		folders, parts = folders[1:], parts[1:]
	}
	for i, part := range parts {
		parts[i] = url.PathEscape(part)
	}
	return strings.Repeat("../", len(folders)) + strings.Join(parts, "/")
}

// edit takes out what would keep a page from working on the disk.
func (r *rewriter) edit(tag *assets.Tag) {
	switch tag.Name {
	case "a":
		// With its scripts off, an application's route such as "#/about" must lead to a file.
		if href := tag.Get("href"); r.document.rendered && (strings.HasPrefix(href, "#/") || strings.HasPrefix(href, "#!")) {
			tag.Set("href", r.link(href))
		}
	case "img", "source":
		// No script is left to load a picture that had not come into view.
		if r.document.rendered {
			assets.LoadAtOnce(tag, r.asset)
		}
	case "link":
		// These reach a host whatever the page's policy says.
		if rel := strings.ToLower(tag.Get("rel")); strings.Contains(rel, "preconnect") || strings.Contains(rel, "dns-prefetch") {
			tag.Remove("href")
		}
	case "base":
		tag.Remove("href")
	case "meta":
		editMeta(tag)
	case "script":
		// The scripts have done their work. Run again without their server, they would undo it.
		if r.document.rendered {
			tag.Set("type", "text/plain")
		}
	}
	// A browser refuses a local file that has either of these. What stays on the web keeps its check.
	if tag.Get("integrity") == "" || r.isCopied(cmp.Or(tag.Get("src"), tag.Get("href"))) {
		tag.Remove("integrity")
		tag.Remove("crossorigin")
	}
}

func editMeta(tag *assets.Tag) {
	if charset := tag.Get("charset"); charset != "" && !strings.EqualFold(charset, "utf-8") {
		tag.Set("charset", "utf-8")
	}
	switch strings.ToLower(strings.TrimSpace(tag.Get("http-equiv"))) {
	case "content-type":
		tag.Set("content", "text/html; charset=utf-8")
	case "content-security-policy":
		// It names the hosts that files may come from, and the disk is none of them.
		tag.Remove("http-equiv")
	}
}

func (r *rewriter) isCopied(reference string) bool {
	target, err := r.base.Resolve(reference, r.charset)
	return err == nil && r.mirror.fileOf(target, "") != ""
}
