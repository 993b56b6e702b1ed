package gate

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/contentcoding"
)

// startBytes is how much of a body [BodyPolicy.LimitFor] sees.
const startBytes = 4 << 10

// readBody reads and decompresses the exchange's response, and closes it.
func readBody(ctx context.Context, exchange *Exchange, how BodyPolicy, clock *clock) error {
	response := exchange.Response
	defer response.Body.Close()
	exchange.Content = how.Buffer[:0]
	if response.Body == http.NoBody || response.Request.Method == http.MethodHead {
		return nil
	}
	if how.IsGzipFile {
		dropOwnGzip(response)
	}
	// Of a redirect or an error page the status matters, however long, broken or mislabelled the body is.
	isContent, isEncoded := response.StatusCode < 300, response.Header["Content-Encoding"] != nil
	source, err := decompress(response, how.IsRules && isContent)
	if err != nil {
		return err
	}
	defer source.Close()
	b := bodyReader{BodyPolicy: how, source: source, clock: clock, sent: response.ContentLength, length: response.ContentLength}
	if how.IsRules && isContent {
		// As text, a file that is still compressed would have no rules.
		unpacked, err := contentcoding.Unlabelled(source)
		if err != nil {
			return err
		}
		defer unpacked.Close()
		b.source = unpacked
	}
	if isEncoded || how.IsRules {
		b.length = -1
	}
	if !isContent {
		b.Truncate, b.LimitFor, b.Sink = true, nil, nil
	}

	if b.Sink != nil {
		exchange.Size, err = b.stream()
		return err
	}
	exchange.Content, err = b.read(ctx)
	exchange.Size = int64(len(exchange.Content))
	response.ContentLength = exchange.Size
	if !isContent && ctx.Err() == nil {
		return nil
	}
	return err
}

// dropOwnGzip removes the Content-Encoding of a gzip file, unless the server has packed it a second time.
func dropOwnGzip(response *http.Response) {
	body := bufio.NewReader(response.Body)
	response.Body = io.NopCloser(body)
	start, _ := body.Peek(startBytes) // The next read meets any fault again.
	if content, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		if _, err := gzip.NewReader(content); err != nil {
			response.Header.Del("Content-Encoding")
		}
	}
}

// decompress reads a body in an encoding that nobody knows as it is, like a browser, unless it must be sure.
func decompress(response *http.Response, mustKnow bool) (io.ReadCloser, error) {
	encodings := response.Header["Content-Encoding"]
	if encodings == nil {
		return io.NopCloser(response.Body), nil
	}
	source, err := contentcoding.NewReader(response.Body, encodings)
	if err != nil && mustKnow {
		return nil, err
	}
	if err != nil {
		return io.NopCloser(response.Body), nil //nolint:nilerr // The label is ignored.
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.Uncompressed = true
	return source, nil
}

type bodyReader struct {
	BodyPolicy
	source io.Reader
	clock  *clock
	// sent is the length that the server announced, and length that of the content. Each is negative if unknown.
	sent, length int64
}

// read returns the body up to its limit. It grows in the budget's steps.
func (b *bodyReader) read(ctx context.Context) ([]byte, error) {
	buffer := bytes.NewBuffer(b.Buffer[:0])
	if b.LimitFor != nil && (b.length < 0 || b.length > b.Limit) {
		if err := b.fill(buffer, startBytes); err != nil {
			return nil, err
		}
		b.Limit = max(b.Limit, b.LimitFor(buffer.Bytes()))
	}
	if b.sent > b.Limit && !b.Truncate {
		return nil, b.tooLarge()
	}
	for _, step := range []int64{budget.Small, budget.Medium, math.MaxInt64 - 1} {
		if step < b.length && step < b.Limit {
			continue
		}
		step = min(step, b.Limit)
		if err := b.reserve(ctx, buffer, step); err != nil {
			return nil, err
		}
		if err := b.fill(buffer, step+1); err != nil {
			return buffer.Bytes(), err
		}
		if int64(buffer.Len()) <= step || step == b.Limit {
			break
		}
	}
	if b.Share != nil {
		b.Share.Shrink(int64(buffer.Len()))
	}
	if int64(buffer.Len()) > b.Limit && !b.Truncate {
		return nil, b.tooLarge()
	}
	return buffer.Bytes()[:min(int64(buffer.Len()), b.Limit)], nil
}

// reserve makes room for a step, or for the whole body if its length is known.
func (b *bodyReader) reserve(ctx context.Context, buffer *bytes.Buffer, step int64) error {
	if b.length > 0 {
		step = min(step, b.length)
	}
	if b.Share != nil && step > budget.Small {
		if err := b.clock.pause(func() error { return b.Share.Grow(ctx, step) }); err != nil {
			return err
		}
	}
	if b.length <= 0 {
		return nil
	}
	growTo := func(size int64) { buffer.Grow(max(int(size)-buffer.Len(), 0) + bytes.MinRead) }
	// A length that is only claimed gets no more than the default limit, until that much has come.
	growTo(min(step, DefaultMaxBytes))
	if step <= DefaultMaxBytes {
		return nil
	}
	err := b.fill(buffer, DefaultMaxBytes)
	if buffer.Len() >= DefaultMaxBytes {
		growTo(step)
	}
	return err
}

// fill reads until the buffer has that size, or the body ends.
func (b *bodyReader) fill(buffer *bytes.Buffer, size int64) error {
	_, err := buffer.ReadFrom(io.LimitReader(b.source, size-int64(buffer.Len())))
	return err
}

// stream copies the body to the sink.
func (b *bodyReader) stream() (size int64, err error) {
	if b.sent > b.Limit {
		return 0, b.tooLarge()
	}
	size, err = io.CopyN(io.MultiWriter(b.Sink, b.clock), b.source, min(b.Limit, math.MaxInt64-1)+1)
	if err == nil {
		return size, b.tooLarge()
	}
	if err == io.EOF { //nolint:errorlint // CopyN returns it bare for a body that ends well.
		return size, nil
	}
	return size, err
}

func (b *bodyReader) tooLarge() error {
	return fmt.Errorf("%w: the limit is %s", ErrTooLarge, humanize.IBytes(uint64(b.Limit)))
}
