package output

import (
	"bytes"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
)

func page(path, body string) crawler.Record {
	return crawler.Record{
		URL: "http://a.test" + path, Outcome: crawler.Fetched, Status: 200, ContentType: "text/html",
		Time:   time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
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
