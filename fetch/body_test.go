package fetch

import (
	"compress/gzip"
	"compress/zlib"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
)

var compressors = map[string]func(io.Writer) io.WriteCloser{
	"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) },
}

func compress(encoding, text string) string {
	var out strings.Builder
	w := compressors[encoding](&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func gateTo(handler http.HandlerFunc, maxBytes int64) *Gate {
	return &Gate{Transport: newWeb(pages{"http://a.test/": handler}), Delay: -1, MaxBytes: maxBytes}
}

func TestEncodings(t *testing.T) {
	const limit = 5000
	text := strings.Repeat("0123456789", limit/10)
	for encoding := range compressors {
		t.Run(encoding, func(t *testing.T) {
			serve := func(body string) *Gate { return gateTo(ok(body, "Content-Encoding", encoding), limit) }
			whole := compress(encoding, text)
			if body, err := get(serve(whole), "http://a.test/"); body != text || err != nil {
				t.Errorf("at the limit: %d bytes, %v", len(body), err)
			}
			if body, err := get(serve(""), "http://a.test/"); body != "" || err != nil {
				t.Errorf("no body: %q, %v", body, err)
			}
			if _, err := get(serve(whole[:len(whole)/2]), "http://a.test/"); err == nil {
				t.Error("half a stream passed as a page")
			}
			wantError(t, serve(compress(encoding, strings.Repeat("0", 1<<20))), "http://a.test/", ErrTooLarge)
		})
	}
}

func TestSizeLimit(t *testing.T) {
	wantError(t, gateTo(ok("123456"), 5), "http://a.test/", ErrTooLarge)
	wantError(t, gateTo(ok("", "Content-Length", "6"), 5), "http://a.test/", ErrTooLarge)
	if body, err := get(gateTo(reply(404, "123456"), 5), "http://a.test/"); body != "12345" || err != nil {
		t.Errorf("a long error page: %q, %v", body, err)
	}
	body, err := get(gateTo(ok("123456", "Content-Length", "4000000000000000000"), math.MaxInt64), "http://a.test/")
	if body != "123456" || err != nil {
		t.Errorf("the greatest limit and a false length: %q, %v", body, err)
	}
}

// endless is a transport and a body that never ends.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func (e *endless) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/robots.txt" {
		return newWeb(nil).RoundTrip(r)
	}
	return &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: io.NopCloser(e)}, nil
}

func TestReadingStopsAtTheLimit(t *testing.T) {
	body := &endless{}
	wantError(t, &Gate{Transport: body, Delay: -1, MaxBytes: 1000}, "http://a.test/", ErrTooLarge)
	if body.read != 1001 {
		t.Errorf("%d bytes were read", body.read)
	}
}
