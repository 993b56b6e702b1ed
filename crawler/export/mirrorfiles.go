package export

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A kind is how a browser reads a file from the disk, where it has only the extension to go by.
type kind int

const (
	otherFile kind = iota
	htmlFile
	xhtmlFile
	svgFile
	cssFile
	scriptFile
)

var kinds = map[string]kind{
	".html": htmlFile, ".htm": htmlFile, ".xhtml": xhtmlFile, ".svg": svgFile, ".css": cssFile, ".js": scriptFile, ".mjs": scriptFile,
}

func kindOf(extension string) kind { return kinds[strings.ToLower(extension)] }

func (k kind) isPage() bool        { return k == htmlFile || k == xhtmlFile }
func (k kind) hasReferences() bool { return k != otherFile && k != scriptFile }

// extensions has the endings that fit a media type, the usual one first. The system's own table differs from machine to machine.
var extensions = map[string][]string{
	"text/html": {".html", ".htm"}, "application/xhtml+xml": {".xhtml"}, "image/svg+xml": {".svg"}, "text/css": {".css"},
	"text/javascript": {".js", ".mjs"}, "application/javascript": {".js", ".mjs"}, "application/x-javascript": {".js", ".mjs"},
	"image/png": {".png"}, "image/jpeg": {".jpg", ".jpeg"}, "image/gif": {".gif"}, "image/webp": {".webp"}, "image/avif": {".avif"},
	"image/x-icon": {".ico"}, "image/vnd.microsoft.icon": {".ico"}, "font/woff": {".woff"}, "font/woff2": {".woff2"},
	"application/pdf": {".pdf"}, "application/json": {".json"}, "application/xml": {".xml"}, "text/xml": {".xml"},
	"application/zip": {".zip"}, "text/csv": {".csv"}, "audio/mpeg": {".mp3"}, "video/mp4": {".mp4"}, "video/webm": {".webm"},
}

var (
	plainEnding = regexp.MustCompile(`^\.[[:alnum:]]{1,10}$`)
	// pageEnding matches the endings that would turn what a site sent as text or data into a page that can run scripts.
	pageEnding = regexp.MustCompile(`(?i)^\.([sxm]?html?|xht|mht|hta)$`)
)

// mediaTypeOf goes by the content of an asset that is labelled as a page, since a server's scripts label all their output so.
// A browser shows such a picture, and to decode it as text would ruin it.
func mediaTypeOf(r *crawler.Record) string {
	if !r.Asset || r.ContentType != "text/html" {
		return r.ContentType
	}
	mediaType, _, _ := strings.Cut(http.DetectContentType(r.Body), ";")
	return mediaType
}

// extensionFor returns the URL's own ending, unless that would have a browser misread the file.
func extensionFor(url weburl.URL, mediaType string) string {
	address, _, _ := strings.Cut(url.Path(), "?")
	own := path.Ext(address)
	fitting, known := extensions[mediaType]
	switch {
	case slices.Contains(fitting, strings.ToLower(own)):
		return own
	case known:
		return fitting[0]
	case plainEnding.MatchString(own) && !pageEnding.MatchString(own):
		return own
	case strings.HasPrefix(mediaType, "text/"):
		return ".txt"
	}
	return ".bin"
}

const bom = "\uFEFF"

// decode returns what the file is to hold. A disk has no Content-Type header, so text that a browser loads becomes UTF-8 with a BOM,
// which beats any declaration in the text. Plain ASCII needs none.
func (d *document) decode(r *crawler.Record) []byte {
	var text []byte
	switch contentType := r.Header.Get("Content-Type"); {
	case d.kind == otherFile:
		return r.Body
	case d.kind.isPage():
		text, d.charset = scan.UTF8(r.Body, contentType)
	default:
		text = assets.Decode(r.Body, contentType, d.charset)
	}
	if d.rendered {
		text = r.DOM
	}
	if bytes.Equal(text, r.Body) && !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return text
	}
	return append([]byte(bom), text...)
}

// packedIfNamedSo mends a download such as "seeds.tar.gz" whose server called its gzip a Content-Encoding, which a crawl undoes.
func packedIfNamedSo(data []byte, extension string) []byte {
	if !hasSuffix(extension, ".gz", ".tgz") || bytes.HasPrefix(data, []byte(gzipMagic)) {
		return data
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // A buffer takes everything.
	_ = w.Close()
	return packed.Bytes()
}
