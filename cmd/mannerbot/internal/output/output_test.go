package output

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/mannerbot/mannerbot/crawler"
)

func page(path, body string) crawler.Record {
	return crawler.Record{
		URL: "http://a.test" + path, Outcome: crawler.Fetched, Status: 200, ContentType: "text/html", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Header: http.Header{"Content-Type": {"text/html"}, "Content-Length": {"1"}}, Body: []byte(body),
	}
}

// write returns the output, and the URLs that were left out with a PageError.
func write(t *testing.T, format Format, options Options, records ...crawler.Record) (out *bytes.Buffer, leftOut []string) {
	t.Helper()
	out = &bytes.Buffer{}
	writer, err := format.Stream(out, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		err := writer.Write(record)
		if _, ok := errors.AsType[*PageError](err); ok {
			leftOut = append(leftOut, record.URL)
		} else if err != nil {
			t.Fatal(err)
		}
	}
	return out, leftOut
}

func TestWARCReadsBack(t *testing.T) {
	const body = "\x00\xff\r\n\r\nWARC/1.1\r\n"
	moved, withheld, bodiless := page("/moved", ""), page("/withheld", "secret"), page("/bodiless", "")
	moved.Outcome, moved.Status, withheld.Withheld, bodiless.Header = crawler.Redirect, 301, true, nil
	records := []crawler.Record{page("/a|b?[c]", body), moved, withheld, bodiless, {URL: "http://a.test/closed", Outcome: crawler.Blocked}}
	for _, file := range []string{"a.warc", "A.WARC.GZ"} {
		out, leftOut := write(t, WARC, Options{File: file}, records...)
		if members := gzipMembers(out.Bytes()); members != map[string]int{"A.WARC.GZ": 3}[file] || !slices.Equal(leftOut, []string{bodiless.URL}) {
			t.Errorf("%s has %d gzip members, and leaves out %q", file, members, leftOut)
		}
		reader, err := gowarc.NewWarcFileReaderFromStream(out, 0, gowarc.WithStrictValidation())
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for read, err := range reader.Records() {
			if err != nil {
				t.Fatal(err)
			}
			record := read.WarcRecord
			line := record.Version().String() + " " + record.Type().String()
			if record.Type() == gowarc.Response {
				raw, _ := record.Block().RawBytes()
				response, err := http.ReadResponse(bufio.NewReader(raw), nil)
				if err != nil {
					t.Fatal(err)
				}
				payload, _ := io.ReadAll(response.Body)
				response.Body.Close()
				h := record.WarcHeader()
				line = strings.Join([]string{h.Get(gowarc.WarcTargetURI), h.Get(gowarc.WarcDate), h.Get(gowarc.WarcTruncated), response.Status, string(payload)}, "|")
			}
			if _, err := record.ValidateDigest(); err != nil {
				t.Error(err)
			}
			got = append(got, line)
		}
		want := []string{
			"WARC/1.1 warcinfo", "http://a.test/a|b?[c]|2026-01-02T03:04:05Z||200 OK|" + body,
			"http://a.test/moved|2026-01-02T03:04:05Z|unspecified|301 Moved Permanently|",
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s holds %q", file, got)
		}
	}
}

func gzipMembers(data []byte) (n int) {
	for source := bytes.NewReader(data); ; n++ {
		member, err := gzip.NewReader(source)
		if err != nil {
			return n
		}
		member.Multistream(false)
		_, _ = io.Copy(io.Discard, member)
	}
}
