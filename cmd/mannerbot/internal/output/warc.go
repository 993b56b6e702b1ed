package output

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/version"
)

type warcWriter struct {
	w io.Writer
	// zip is nil unless each record is to be a gzip member of its own, which lets a reader seek to it.
	zip *gzip.Writer
}

func newWARC(w io.Writer, options Options) (func(crawler.Record) error, error) {
	file := &warcWriter{w: w}
	if strings.HasSuffix(strings.ToLower(options.File), ".warc.gz") {
		file.zip = gzip.NewWriter(w)
	}
	info := newWARCRecord(gowarc.Warcinfo, gowarc.ApplicationWarcFields, time.Now().Truncate(time.Millisecond))
	fmt.Fprintf(info, "software: mannerbot/%s\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n", version.String())
	return file.writeResponse, file.write(info)
}

func newWARCRecord(kind gowarc.RecordType, contentType string, date time.Time) gowarc.WarcRecordBuilder {
	// The body is in memory already, so the builder needs no temporary file.
	record := gowarc.NewRecordBuilder(kind, gowarc.WithVersion(gowarc.V1_1), gowarc.WithBufferMaxMemBytes(math.MaxInt32),
		// Archives find duplicates by this form of digest.
		gowarc.WithAddMissingDigest(true), gowarc.WithDefaultDigestAlgorithm("sha1"), gowarc.WithDefaultDigestEncoding(gowarc.Base32))
	record.AddWarcHeaderTime(gowarc.WarcDate, date.UTC())
	record.AddWarcHeader(gowarc.ContentType, contentType)
	return record
}

// writeResponse writes the reply as the crawl kept it: decompressed, and so with a length of its own.
func (f *warcWriter) writeResponse(r crawler.Record) error {
	if r.Withheld || r.Header == nil || r.Status == 0 {
		return missingBody(&r)
	}
	record := newWARCRecord(gowarc.Response, "application/http;msgtype=response", r.Time)
	record.AddWarcHeader(gowarc.WarcTargetURI, r.URL)
	if r.Outcome != crawler.Fetched && len(r.Body) == 0 && r.Header.Get("Content-Length") != "0" {
		// The body of a redirect or an error is not kept.
		record.AddWarcHeader(gowarc.WarcTruncated, "unspecified")
	}
	header := r.Header.Clone()
	header.Set("Content-Length", strconv.Itoa(len(r.Body)))
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %03d %s\r\n", r.Status, http.StatusText(r.Status))
	_ = header.Write(&head) // A buffer takes everything.
	head.WriteString("\r\n")
	if _, err := record.ReadFrom(io.MultiReader(&head, bytes.NewReader(r.Body))); err != nil {
		return &PageError{err}
	}
	return f.write(record)
}

func (f *warcWriter) write(builder gowarc.WarcRecordBuilder) error {
	record, _, err := builder.Build()
	if err != nil {
		return &PageError{err}
	}
	defer record.Close()
	if f.zip == nil {
		_, _, err = gowarc.NewMarshaler().Marshal(f.w, record, 0)
		return err
	}
	f.zip.Reset(f.w)
	if _, _, err = gowarc.NewMarshaler().Marshal(f.zip, record, 0); err != nil {
		return err
	}
	return f.zip.Close()
}
