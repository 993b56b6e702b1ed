package export

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reply returns the record of a fetched URL. A path is on https://a.test.
func reply(url, contentType, body string) crawler.Record {
	if url[0] == '/' {
		url = "https://a.test" + url
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return crawler.Record{
		URL: url, Outcome: crawler.Fetched, Status: 200, ContentType: mediaType, Bytes: len(body),
		Time:   time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body),
	}
}

func page(url, body string) crawler.Record { return reply(url, "text/html", body) }

// write gives records to a format's own writer. It returns the stream, and the URLs that were left out.
func write(t *testing.T, format *Format, l layout, records ...crawler.Record) (out *bytes.Buffer, leftOut []string) {
	t.Helper()
	out = &bytes.Buffer{}
	writer := must(format.stream(out, l))
	for _, record := range records {
		err := writer.Write(record)
		if _, ok := errors.AsType[*pageError](err); ok {
			leftOut = append(leftOut, record.URL)
		} else {
			check(t, err)
		}
	}
	check(t, writer.Close())
	return out, leftOut
}

// begin is a run that has been given these records, whose text is Markdown, and has not ended.
func begin(t *testing.T, o Output, records ...crawler.Record) *pipeline {
	t.Helper()
	text := textSettings{format: crawler.Markdown}
	p := must(newPipeline(o, &frontier.Memory{}, &stored.Settings{}, text, text, time.Time{}))
	for _, record := range records {
		check(t, p.write(t.Context(), record))
	}
	check(t, p.flush(t.Context()))
	return p
}

// run is a whole run that must destroy nothing.
func run(t *testing.T, o Output, records ...crawler.Record) *Report {
	t.Helper()
	p := begin(t, o, records...)
	if loss := finish(t, p, ending{}); loss != nil {
		t.Fatal(loss)
	}
	return p.report
}

func finish(t *testing.T, p *pipeline, end ending) *Loss {
	t.Helper()
	check(t, p.finish(t.Context(), end))
	return p.report.Loss
}
