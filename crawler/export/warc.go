package export

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// WARC is the replies as WARC 1.1, compressed if the file's name says so.
var WARC = &Format{
	Name: "warc", Extensions: []string{".warc", ".warc.gz"}, needs: needs{bodies: true}, whole: true,
	readPages: fromFile(readWARC), digest: archiveDigest,
	stream: func(w io.Writer, l layout) (writer, error) {
		return newWARC(w, l, hasSuffix(l.path, ".warc.gz"))
	},
}

// secretHeaders would let a reader of the archive into the session of a crawl that was logged in.
var secretHeaders = map[string]bool{"Set-Cookie": true, "Set-Cookie2": true, "Authentication-Info": true, "Proxy-Authentication-Info": true}

type warcWriter struct {
	out counter
	// zip is nil unless each record is to be a gzip member of its own, which lets a reader seek to it.
	zip *gzip.Writer
	// captures has the replies to GET by their URLs.
	captures  map[string]*capture
	spellings *spellings
}

// A capture says what a response or revisit record holds, and where it is in the file.
type capture struct {
	url, mediaType, method string
	time                   time.Time
	status                 int
	digest                 string
	offset, length         int64
}

func newWARC(w io.Writer, l layout, compress bool) (*warcWriter, error) {
	file := &warcWriter{out: counter{w: w}, captures: map[string]*capture{}, spellings: newSpellings(l)}
	if compress {
		file.zip = gzip.NewWriter(&file.out)
	}
	builder := newRecord(gowarc.Warcinfo, gowarc.ApplicationWarcFields, time.Now().Truncate(time.Millisecond))
	fmt.Fprintf(builder, "software: mannerbot/%s\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n", version.String())
	info, _, err := builder.Build()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	return file, file.marshal(info)
}

func (f *warcWriter) Write(r crawler.Record) error {
	_, err := f.add(&r)
	return err
}

func (f *warcWriter) Close() error { return f.addSpellings(func(*capture) {}) }

// addSpellings ends the file with a revisit record for each other way in which its pages write a URL.
func (f *warcWriter) addSpellings(added func(*capture)) error {
	for url, original := range f.spellings.missing(f.captures) {
		builder := newRecord(gowarc.Revisit, "application/http;msgtype=response", original.time)
		builder.AddWarcHeader(gowarc.WarcTargetURI, url)
		builder.AddWarcHeader(gowarc.WarcProfile, gowarc.ProfileIdenticalPayloadDigestV1_1)
		builder.AddWarcHeader(gowarc.WarcPayloadDigest, original.digest)
		builder.AddWarcHeader(gowarc.WarcRefersToTargetURI, original.url)
		builder.AddWarcHeaderTime(gowarc.WarcRefersToDate, original.time)
		record, _, err := builder.Build()
		if err != nil {
			continue // The spelling is no URL that a WARC can hold.
		}
		c := capture{url: url, mediaType: "warc/revisit", time: original.time, status: original.status, digest: original.digest}
		c.offset = f.out.written
		if err := cmp.Or(f.marshal(record), record.Close()); err != nil {
			return err
		}
		c.length = f.out.written - c.offset
		added(&c)
	}
	return nil
}

// add writes a record's response and its request. The capture is nil if there is no reply that may be kept.
func (f *warcWriter) add(r *crawler.Record) (*capture, error) {
	c := &capture{
		url: string(requested(r)), mediaType: r.ContentType, method: r.Method,
		time: r.ContentTime().UTC(), status: r.Status, offset: f.out.written,
	}
	if isKept(r) {
		// The status is that of the latest visit, and the reply is the last good one.
		c.status = http.StatusOK
	}
	if r.Withheld || r.Header == nil || c.status == 0 {
		return nil, missingBody(r)
	}
	if r.HasContent() && !r.Asset {
		r.Body = packedIfNamedSo(r.Body, extensionFor(requested(r), r.ContentType))
	}
	response, err := newResponse(r, c)
	if err != nil {
		return nil, leaveOut(err)
	}
	defer response.Close()
	request, err := newRequest(r, c.time, response)
	if err != nil {
		return nil, leaveOut(err)
	}
	defer request.Close()
	if err := f.marshal(response); err != nil {
		return nil, err
	}
	c.digest, c.length = response.WarcHeader().Get(gowarc.WarcPayloadDigest), f.out.written-c.offset
	if r.Method == "" {
		f.captures[c.url] = c
	}
	f.spellings.read(r)
	return c, f.marshal(request)
}

func (f *warcWriter) marshal(record gowarc.WarcRecord) error {
	if f.zip == nil {
		_, _, err := gowarc.NewMarshaler().Marshal(&f.out, record, 0)
		return err
	}
	f.zip.Reset(&f.out)
	if _, _, err := gowarc.NewMarshaler().Marshal(f.zip, record, 0); err != nil {
		return err
	}
	return f.zip.Close()
}

func newRecord(kind gowarc.RecordType, contentType string, date time.Time) gowarc.WarcRecordBuilder {
	// The builder copies a body. The copy of a larger one goes to a temporary file.
	const maxInMemory = 10 << 20
	builder := gowarc.NewRecordBuilder(kind, gowarc.WithVersion(gowarc.V1_1), gowarc.WithBufferMaxMemBytes(maxInMemory),
		// Archives find duplicates by this form of digest.
		gowarc.WithAddMissingDigest(true), gowarc.WithDefaultDigestAlgorithm("sha1"), gowarc.WithDefaultDigestEncoding(gowarc.Base32))
	builder.AddWarcHeaderTime(gowarc.WarcDate, date.UTC())
	builder.AddWarcHeader(gowarc.ContentType, contentType)
	return builder
}

// newResponse holds the reply as the crawl kept it: decompressed, and so with a length of its own.
func newResponse(r *crawler.Record, c *capture) (gowarc.WarcRecord, error) {
	builder := newRecord(gowarc.Response, "application/http;msgtype=response", c.time)
	builder.AddWarcHeader(gowarc.WarcTargetURI, string(requested(r)))
	if !r.HasContent() && len(r.Body) == 0 && r.Header.Get("Content-Length") != "0" {
		// The body of a redirect or an error is not kept.
		builder.AddWarcHeader(gowarc.WarcTruncated, "unspecified")
	}
	header := r.Header.Clone()
	header.Set("Content-Length", strconv.Itoa(len(r.Body)))
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %03d %s\r\n", c.status, http.StatusText(c.status))
	_ = header.WriteSubset(&head, secretHeaders) // A buffer takes everything.
	head.WriteString("\r\n")
	if _, err := builder.ReadFrom(io.MultiReader(&head, bytes.NewReader(r.Body))); err != nil {
		return nil, err
	}
	record, _, err := builder.Build()
	return record, err
}

// newRequest holds only what the URL and the method say. A crawl keeps no more, since any other header may be a secret.
func newRequest(r *crawler.Record, date time.Time, response gowarc.WarcRecord) (gowarc.WarcRecord, error) {
	builder := newRecord(gowarc.Request, "application/http;msgtype=request", date)
	builder.AddWarcHeader(gowarc.WarcTargetURI, string(requested(r)))
	builder.AddWarcHeader(gowarc.WarcConcurrentTo, response.WarcHeader().Get(gowarc.WarcRecordID))
	if r.Method != "" {
		builder.AddWarcHeader(gowarc.WarcTruncated, "unspecified")
	}
	url := requested(r)
	_, host, _ := strings.Cut(url.Origin(), "://")
	fmt.Fprintf(builder, "%s %s HTTP/1.1\r\nHost: %s\r\n\r\n", cmp.Or(r.Method, http.MethodGet), url.Path(), host)
	record, _, err := builder.Build()
	return record, err
}

// requested returns the URL that the server saw, which lacks the route of a rendered page, such as "#/about".
func requested(r *crawler.Record) weburl.URL {
	url, _, _ := strings.Cut(r.URL, "#")
	return weburl.URL(url)
}

// A counter knows how many bytes have gone through it.
type counter struct {
	w       io.Writer
	written int64
}

func (c *counter) Write(data []byte) (int, error) {
	n, err := c.w.Write(data)
	c.written += int64(n)
	return n, err
}
