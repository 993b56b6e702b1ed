package fetch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"

	"github.com/mannerbot/mannerbot/internal/ticket"
)

var acceptEncoding = []string{"gzip, br"}

// readBody reads and decompresses a response into the ticket, and closes it.
func readBody(response *http.Response, t *ticket.Ticket) error {
	defer response.Body.Close()
	t.Body = t.Body[:0]
	if response.Body == http.NoBody || response.Request != nil && response.Request.Method == http.MethodHead {
		return nil
	}
	// The status of an error page matters, however long the page is.
	truncate := t.Truncate || response.StatusCode >= 300
	if !truncate && response.ContentLength > t.Limit {
		return tooLarge(t.Limit)
	}
	body, err := decompress(response)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the body is not in the encoding that it names: %w", err)
	}
	buffer := bytes.NewBuffer(t.Body)
	// A length that is only claimed gets no more than the default limit.
	buffer.Grow(int(min(max(response.ContentLength, 0), t.Limit, DefaultMaxBytes)) + bytes.MinRead)
	size, err := buffer.ReadFrom(io.LimitReader(body, min(t.Limit, math.MaxInt64-1)+1))
	t.Body = buffer.Bytes()[:min(size, t.Limit)]
	if size > t.Limit && !truncate {
		return tooLarge(t.Limit)
	}
	response.ContentLength = int64(len(t.Body))
	return err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w: the limit is %s", ErrTooLarge, humanize.IBytes(uint64(limit)))
}

// decompress returns io.EOF for an empty body, which servers label with any encoding.
func decompress(response *http.Response) (io.Reader, error) {
	encoding := strings.ToLower(response.Header.Get("Content-Encoding"))
	if !slices.Contains([]string{"gzip", "x-gzip", "deflate", "br"}, encoding) {
		return response.Body, nil
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.Uncompressed = true
	source := bufio.NewReader(response.Body)
	if _, err := source.Peek(1); err != nil {
		return nil, err
	}
	switch encoding {
	case "br":
		return brotli.NewReader(source), nil
	case "deflate":
		return zlib.NewReader(source)
	}
	return gzip.NewReader(source)
}
