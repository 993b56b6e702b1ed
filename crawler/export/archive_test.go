package export

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

func fetched(path, body string) crawler.Record {
	return crawler.Record{
		URL: "http://a.test:81" + path, Outcome: crawler.Fetched, Status: 200, ContentType: "text/html", Title: path,
		Time:   time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Header: http.Header{"Content-Type": {"text/html"}, "Content-Length": {"1"}, "Set-Cookie": {"id=secret"}}, Body: []byte(body),
	}
}

const oddBody = "\x00\xff\r\n\r\nWARC/1.1\r\n"

// crawl has a record of each kind.
func crawl() []crawler.Record {
	moved, withheld, bodiless := fetched("/moved", ""), fetched("/withheld", "secret"), fetched("/bodiless", "")
	moved.Outcome, moved.Status, withheld.Withheld, bodiless.Header = crawler.Redirect, 301, true, nil
	kept, unknown := fetched("/kept", "same"), fetched("/unknown", "last")
	kept.Captured, kept.DOM = kept.Time.AddDate(-1, 0, 0), []byte("drawn")
	unknown.Outcome, unknown.Status, unknown.Change, unknown.Captured = crawler.Failed, 0, crawler.Unknown, kept.Captured
	asset, form := fetched("/asset", "needed"), fetched("/form", "sent")
	asset.Asset, form.Method = true, http.MethodPost
	blocked := crawler.Record{URL: "http://a.test/closed", Outcome: crawler.Blocked}
	return []crawler.Record{fetched("/z|b?[c]&d", oddBody), moved, withheld, bodiless, blocked, kept, unknown, asset, form}
}

func archive(t *testing.T, format *Format, path string, records []crawler.Record) []byte {
	t.Helper()
	out, leftOut := write(t, format, layout{path: path}, records...)
	isBodiless := func(r crawler.Record) bool { return r.Title == "/bodiless" }
	if slices.ContainsFunc(records, isBodiless) != slices.Equal(leftOut, []string{"http://a.test:81/bodiless"}) {
		t.Fatalf("left out %q", leftOut)
	}
	return out.Bytes()
}

// read returns a line for each record of a WARC, and checks its digests and that each request names the response before it.
func read(t *testing.T, warc []byte) (lines []string) {
	t.Helper()
	lastID := ""
	for read, err := range must(gowarc.NewWarcFileReaderFromStream(bytes.NewReader(warc), 0, gowarc.WithStrictValidation())).Records() {
		if err != nil {
			t.Fatal(err)
		}
		record, h := read.WarcRecord, read.WarcRecord.WarcHeader()
		block := must(io.ReadAll(must(record.Block().RawBytes())))
		if _, err := record.ValidateDigest(); err != nil || bytes.Contains(block, []byte("secret")) {
			t.Errorf("%q: %v", block, err)
		}
		switch record.Type() {
		case gowarc.Response:
			response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(block)), nil)
			if err != nil {
				t.Fatal(err)
			}
			lines = append(lines, fmt.Sprintf("%s %.4s %d %s%s", h.Get(gowarc.WarcTargetURI), h.Get(gowarc.WarcDate),
				response.StatusCode, must(io.ReadAll(response.Body)), h.Get(gowarc.WarcTruncated)))
			response.Body.Close()
		case gowarc.Request:
			lines = append(lines, strings.TrimSuffix(string(block), " HTTP/1.1\r\nHost: a.test:81\r\n\r\n"))
			if h.Get(gowarc.WarcConcurrentTo) != lastID {
				t.Errorf("the request %q does not name its response", block)
			}
		default:
			lines = append(lines, record.Version().String()+" "+record.Type().String())
		}
		lastID = h.Get(gowarc.WarcRecordID)
	}
	return lines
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

func TestWARCReadsBack(t *testing.T) {
	want := []string{
		"WARC/1.1 warcinfo",
		"http://a.test:81/z|b?[c]&d 2026 200 " + oddBody, "GET /z|b?[c]&d",
		"http://a.test:81/moved 2026 301 unspecified", "GET /moved",
		"http://a.test:81/kept 2025 200 same", "GET /kept",
		"http://a.test:81/unknown 2025 200 last", "GET /unknown",
		"http://a.test:81/asset 2026 200 needed", "GET /asset",
		"http://a.test:81/form 2026 200 sent", "POST /form",
	}
	for file, members := range map[string]int{"a.warc": 0, "A.WARC.GZ": len(want)} {
		warc := archive(t, WARC, file, crawl())
		if got := read(t, warc); !slices.Equal(got, want) || gzipMembers(warc) != members {
			t.Errorf("%s holds %q in %d gzip members", file, got, gzipMembers(warc))
		}
	}
}

func TestWACZIsWholeAndIndexed(t *testing.T) {
	for _, c := range []struct {
		records []crawler.Record
		indexed int
		pages   string
	}{{crawl(), 6, "All Pages /z|b?[c]&d /kept /unknown"}, {nil, 0, "All Pages"}} {
		data := archive(t, WACZ, "a.wacz", c.records)
		files := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
		var listed manifest
		var digest resource
		if err := errors.Join(json.Unmarshal(must(fs.ReadFile(files, "datapackage.json")), &listed),
			json.Unmarshal(must(fs.ReadFile(files, "datapackage-digest.json")), &digest)); err != nil {
			t.Fatal(err)
		}
		if len(listed.Resources) != len(files.File)-2 || files.File[0].Method != zip.Store {
			t.Errorf("the manifest is %+v, and the WARC is %+v", listed, files.File[0])
		}
		for _, part := range append(listed.Resources, digest) {
			content := must(fs.ReadFile(files, part.Path))
			if part.Hash != fmt.Sprintf("sha256:%x", sha256.Sum256(content)) || part != digest && part.Bytes != int64(len(content)) {
				t.Errorf("%+v is wrong", part)
			}
		}

		index := slices.Collect(strings.Lines(string(must(fs.ReadFile(files, "indexes/index.cdxj")))))
		if len(index) != c.indexed || !slices.IsSorted(index) {
			t.Errorf("the index is %q", index)
		}
		for _, line := range index {
			var entry indexEntry
			fields := strings.SplitN(line, " ", 3)
			if err := json.Unmarshal([]byte(fields[2]), &entry); err != nil {
				t.Fatal(err)
			}
			got := read(t, must(fs.ReadFile(files, "archive/"+entry.Filename))[entry.Offset:][:entry.Length])
			want := fmt.Sprintf("%s %.4s %d", entry.URL, fields[1], entry.Status)
			if len(got) != 1 || !strings.HasPrefix(got[0], want) || entry.Digest == "" {
				t.Errorf("%s points to %q", line, got)
			}
		}

		var titles []string
		for line := range bytes.Lines(must(fs.ReadFile(files, "pages/pages.jsonl"))) {
			var entry listedPage
			if err := json.Unmarshal(line, &entry); err != nil {
				t.Fatal(err)
			}
			titles = append(titles, entry.Title)
		}
		if got := strings.Join(titles, " "); got != c.pages {
			t.Errorf("the pages are %s", got)
		}
	}
}

func TestWACZKeepsNoBodies(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	writer, before := must(WACZ.stream(io.Discard, layout{})), heap()
	for n := range 40 {
		if err := writer.Write(fetched(fmt.Sprint("/", n), strings.Repeat("x", 256<<10))); err != nil {
			t.Fatal(err)
		}
	}
	if grown, err := heap()-before, writer.Close(); err != nil || grown > 3<<20 {
		t.Errorf("10 MiB of bodies left %d bytes on the heap (%v)", grown, err)
	}
}

func TestSortKey(t *testing.T) {
	for url, want := range map[weburl.URL]string{
		"https://www2.Example.com/A/?z=1&B=2": "com,example)/a/?b=2&z=1",
		"http://a.b.test:8080/?":              "test,b,a:8080)/",
		"http://[::1]:81/a":                   "[::1]:81)/a",
	} {
		if got := sortKey(must(weburl.Parse(string(url)))); got != want {
			t.Errorf("%s has the key %s", url, got)
		}
	}
}

func TestARouteIsAPageAndNoPartOfTheRequest(t *testing.T) {
	records := []crawler.Record{fetched("/app#/about", "shell")}
	lines := read(t, archive(t, WARC, "", records))
	if !slices.Equal(lines[1:], []string{"http://a.test:81/app 2026 200 shell", "GET /app"}) {
		t.Errorf("the WARC has %q", lines)
	}
	data := archive(t, WACZ, "", records)
	files := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	index, pages := must(fs.ReadFile(files, "indexes/index.cdxj")), must(fs.ReadFile(files, "pages/pages.jsonl"))
	if bytes.Contains(index, []byte("#")) || !bytes.Contains(pages, []byte(`"url":"`+records[0].URL)) {
		t.Errorf("the index is %s and the pages are %s", index, pages)
	}
}

func TestAnArchiveHasEachURLAsItsPagesSpellIt(t *testing.T) {
	records := []crawler.Record{
		page("/", `<a href="/%7Eann"><a href="/~ann"><img src="100%.svg"><a href="/b;jsessionid=2"><a href="/?utm_id=1"><a href="/%6Eone">`),
		page("/%7Eann", "Ann"), reply("/100%25.svg", "image/svg+xml", "<svg/>"), page("/b;jsessionid=1", "B"),
	}
	out, _ := write(t, WACZ, layout{crawl: stored.Settings{IgnoreParams: []string{"utm_*"}}}, records...)
	files := must(zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len())))
	var revisits []string
	for line := range strings.Lines(string(must(fs.ReadFile(files, indexName)))) {
		var entry indexEntry
		check(t, json.Unmarshal([]byte(strings.SplitN(line, " ", 3)[2]), &entry))
		member := must(fs.ReadFile(files, "archive/"+warcName))[entry.Offset:][:entry.Length]
		header := must(must(gowarc.NewWarcFileReaderFromStream(bytes.NewReader(member), 0)).Next()).WarcRecord.WarcHeader()
		if original := header.Get(gowarc.WarcRefersToTargetURI); original != "" {
			revisits = append(revisits, strings.ReplaceAll(header.Get(gowarc.WarcTargetURI)+" "+original, "https://a.test", ""))
		}
	}
	want := []string{"/?utm_id=1 /", "/100%.svg /100%25.svg", "/b;jsessionid=2 /b;jsessionid=1", "/~ann /%7Eann"}
	if slices.Sort(revisits); !slices.Equal(revisits, slices.Sorted(slices.Values(want))) {
		t.Errorf("the revisits are %q", revisits)
	}
}
