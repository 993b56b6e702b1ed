package output

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"net/http"
	"reflect"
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
func write(t *testing.T, name string, options Options, records ...crawler.Record) (out *bytes.Buffer, leftOut []string) {
	t.Helper()
	out = &bytes.Buffer{}
	encode, err := Formats[slices.IndexFunc(Formats, func(f Format) bool { return f.Name == name })].New(out, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		err := encode(record)
		if _, ok := errors.AsType[*PageError](err); ok {
			leftOut = append(leftOut, record.URL)
		} else if err != nil {
			t.Fatal(err)
		}
	}
	return out, leftOut
}

func TestCSVHasEveryFieldOfARecord(t *testing.T) {
	var names []string
	for field := range reflect.TypeFor[crawler.Record]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && name != "fields" {
			names = append(names, name)
		}
	}
	if !slices.Equal(names, columns) || len(cells(&crawler.Record{})) != len(columns) {
		t.Errorf("a record has %q, and the columns are %q", names, columns)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", "\tx": "'\tx", "\r=1": "'=1", "\n =1": "'\n =1",
		"\ufeff=1": "'\ufeff=1", "a,\"b\"\n=c": "a,\"b\"\n=c", "\x1b[2J\xff": "\ufffd[2J\ufffd", "a-b": "a-b", "": "",
	} {
		record := page("/", "")
		record.Title, record.Fields = text, map[string]any{"title": text, "=list": []string{"<a>", "b"}}
		out, _ := write(t, "csv", Options{Fields: []string{"title", "=list", "absent"}}, record)
		rows, err := csv.NewReader(out).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%q: %q, %v", text, rows, err)
		}
		got := slices.Concat(rows[0][len(columns):], rows[1][len(columns):], rows[1][slices.Index(columns, "title"):][:1])
		if !slices.Equal(got, []string{"fields.title", "'=list", "absent", want, `["<a>","b"]`, "", want}) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestWARCReadsBack(t *testing.T) {
	const body = "\x00\xff\r\n\r\nWARC/1.1\r\n"
	moved, withheld, bodiless := page("/moved", ""), page("/withheld", "secret"), page("/bodiless", "")
	moved.Outcome, moved.Status, withheld.Withheld, bodiless.Header = crawler.Redirect, 301, true, nil
	records := []crawler.Record{page("/a|b?[c]", body), moved, withheld, bodiless, {URL: "http://a.test/closed", Outcome: crawler.Blocked}}
	for _, file := range []string{"a.warc", "A.WARC.GZ"} {
		out, leftOut := write(t, "warc", Options{File: file}, records...)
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

func TestMarkdown(t *testing.T) {
	article := page("/post", `<meta charset="latin1"><base href="/dir/"><nav><a href="/">Menu</a></nav><article><p>`+
		strings.Repeat("A sentence, long enough to count. ", 30)+"<p>Caf\xe9 \x1b &lt;script&gt; "+
		`<a href="next">next</a> <a href="javascript:x()">run</a> <a href=" JaVaScript:x()">walk</a><script>x()</script>`+
		`<pre><code class="language-go">a := 1</code></pre></article>`)
	article.Title = "<b>*One*</b>"
	withheld, picture := page("/withheld", "<p>secret"), page("/picture", "secret")
	withheld.Withheld, picture.ContentType = true, "image/png"
	deep, wide := page("/deep", strings.Repeat("<div>", 600)), page("/wide", strings.Repeat("<br>", maxElements))

	out, leftOut := write(t, "markdown", Options{}, deep, wide, article, withheld, picture, page("/empty", ""), page("/short", "Hello"))
	if !slices.Equal(leftOut, []string{deep.URL, wide.URL}) {
		t.Errorf("left out: %q", leftOut)
	}
	for _, want := range []string{"<http://a.test/post>", "Café", "[next](http://a.test/dir/next)", "```go\na := 1", "---\n\n# Untitled\n\n<http://a.test/empty>", "Hello"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in\n%s", want, out)
		}
	}
	for _, unwanted := range []string{"Menu", "secret", "<script", "<b>", "x()", "x%28", "\x1b"} {
		if strings.Contains(out.String(), unwanted) {
			t.Errorf("%q is in\n%s", unwanted, out)
		}
	}
}
