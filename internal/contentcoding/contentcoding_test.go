package contentcoding

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

var page = func() string {
	var b strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&b, "<a href=/%d>link</a>", i*i)
	}
	return b.String()
}()

// pack writes to memory, which cannot fail.
func pack(format, text string) string {
	var b bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "gzip":
		w = gzip.NewWriter(&b)
	case "zlib":
		w = zlib.NewWriter(&b)
	case "bare":
		w, _ = flate.NewWriter(&b, flate.DefaultCompression)
	case "br":
		w = brotli.NewWriter(&b)
	case "zstd":
		w, _ = zstd.NewWriter(&b)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func read(body io.Reader, header ...string) (string, error) {
	r, err := NewReader(body, header)
	if err != nil {
		return "", err
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	return string(content), err
}

var labels = map[string]string{"gzip": "gzip", "zlib": "deflate", "bare": "deflate", "br": "br", "zstd": "zstd"}

func TestReadsWhatABrowserReads(t *testing.T) {
	for _, c := range []struct{ name, header, body string }{
		{"no coding", "", page},
		{"words for none", "Identity, none", page},
		{"odd case", " X-GZip ", pack("gzip", page)},
		{"newline after gzip", "gzip", pack("gzip", page) + "\n"},
		{"comment after gzip", "gzip", pack("gzip", page) + "<!-- cached for an hour -->"},
		{"gzip without its trailer", "gzip", pack("gzip", page)[:len(pack("gzip", page))-8]},
		{"members", "gzip", pack("gzip", page[:9]) + pack("gzip", "") + pack("gzip", page[9:]) + "\x00\x00"},
		{"zlib", "deflate", pack("zlib", page) + "\n"},
		{"bare deflate", "deflate", pack("bare", page) + "\n"},
		{"brotli", "br", pack("br", page)},
		{"newline after brotli", "br", pack("br", page) + "\r\n"},
		{"zstd frames", "zstd", pack("zstd", page[:9]) + pack("zstd", page[9:])},
		{"twice", "gzip,gzip", pack("gzip", pack("gzip", page))},
		{"stacked over two lines", "br, identity\nzstd,", pack("zstd", pack("br", page))},
	} {
		for _, body := range []io.Reader{strings.NewReader(c.body), iotest.OneByteReader(strings.NewReader(c.body))} {
			if got, err := read(body, strings.Split(c.header, "\n")...); got != page || err != nil {
				t.Errorf("%s: read %d of %d bytes: %v", c.name, len(got), len(page), err)
			}
		}
	}
}

func TestEmptyBody(t *testing.T) {
	for _, label := range labels {
		if got, err := read(strings.NewReader(""), label, label); got != "" || err != nil {
			t.Errorf("%s: %q, %v", label, got, err)
		}
	}
}

func TestACutStreamIsAnErrorAndSpoilsNoDecoder(t *testing.T) {
	text := page[:600]
	for format, label := range labels {
		packed := pack(format, text)
		for size := 1; size < len(packed); size++ {
			if got, err := read(strings.NewReader(packed[:size]), label); err == nil && got != text {
				t.Errorf("%s cut to %d of %d bytes gave %d bytes and no error", format, size, len(packed), len(got))
			}
			if got, err := read(strings.NewReader(packed), label); got != text || err != nil {
				t.Fatalf("%s after a cut at %d: %v", format, size, err)
			}
		}
	}
}

func TestTheConnectionsErrorIsKept(t *testing.T) {
	lost := errors.New("connection lost")
	for format, label := range labels {
		body := io.MultiReader(strings.NewReader(pack(format, page)[:100]), iotest.ErrReader(lost))
		if _, err := read(body, label); !errors.Is(err, lost) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	body := strings.NewReader(page)
	if _, err := read(body, "gzip, utf-8"); !errors.Is(err, ErrUnknown) || body.Len() != len(page) {
		t.Errorf("an unknown coding: %v, with %d bytes left", err, body.Len())
	}
	if _, err := read(body, strings.Repeat("gzip,", maxLayers+1)); !strings.Contains(fmt.Sprint(err), "5 times") {
		t.Errorf("too many layers: %v", err)
	}
	if _, err := read(body, "gzip"); !strings.Contains(fmt.Sprint(err), "as the gzip") {
		t.Errorf("a false label: %v", err)
	}
	spoilt := []byte(pack("gzip", page))
	spoilt[len(spoilt)-8]++
	if _, err := read(strings.NewReader(string(spoilt)), "gzip"); !strings.Contains(fmt.Sprint(err), "checksum") {
		t.Errorf("a wrong checksum: %v", err)
	}
	const frameWith16MiBWindow = "\x28\xb5\x2f\xfd\x00\x70\x09\x00\x00x"
	if _, err := read(strings.NewReader(frameWith16MiBWindow), "zstd"); !errors.Is(err, zstd.ErrWindowSizeExceeded) {
		t.Errorf("a large window: %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	run := func(name, packed string, open func(io.Reader) (io.ReadCloser, error)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				r, _ := open(strings.NewReader(packed))
				if _, err := io.Copy(io.Discard, r); err != nil {
					b.Fatal(err)
				}
				r.Close()
			}
		})
	}
	run("standard library's gzip", pack("gzip", page), func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) })
	for _, label := range strings.Split(Accept, ", ") {
		run(label, pack(label, page), func(r io.Reader) (io.ReadCloser, error) { return NewReader(r, []string{label}) })
	}
}
