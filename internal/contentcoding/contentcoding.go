// Package contentcoding undoes a reply's Content-Encoding, with a browser's tolerance.
package contentcoding

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// Accept is the Accept-Encoding header to send.
const Accept = "gzip, br, zstd"

// maxLayers bounds the decoders, and so the memory, that one reply can claim.
const maxLayers = 4

// ErrUnknown is the error for a coding that no browser reads.
var ErrUnknown = errors.New("unknown Content-Encoding")

// NewReader returns the content of body, given the values of its Content-Encoding header. It reads nothing itself.
//
// An empty body is empty under any coding. A stream that is cut short gives [io.ErrUnexpectedEOF].
// Close frees the decoders for another reply, and leaves body open.
func NewReader(body io.Reader, contentEncoding []string) (io.ReadCloser, error) {
	codings, err := parse(contentEncoding)
	if err != nil {
		return nil, err
	}
	reader := io.NopCloser(body)
	for _, coding := range slices.Backward(codings) {
		reader = &layer{coding: coding, below: reader}
	}
	return reader, nil
}

// Unlabelled returns content that may still be gzipped, as a file is that was stored so. Close leaves content open.
func Unlabelled(content io.Reader) (io.ReadCloser, error) {
	source := bufio.NewReader(content)
	start, err := source.Peek(len(gzipMagic))
	switch {
	case string(start) == gzipMagic:
		return &layer{coding: gzipCoding, below: io.NopCloser(source)}, nil
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	}
	return io.NopCloser(source), nil
}

// parse returns the codings in the order in which they were applied.
func parse(values []string) ([]*coding, error) {
	var codings []*coding
	for name := range strings.SplitSeq(strings.Join(values, ","), ",") {
		name = strings.ToLower(strings.TrimSpace(name))
		switch name {
		case "", "identity", "none":
		case "gzip", "x-gzip":
			codings = append(codings, gzipCoding)
		case "deflate":
			codings = append(codings, deflateCoding)
		case "br":
			codings = append(codings, brotliCoding)
		case "zstd":
			codings = append(codings, zstdCoding)
		default:
			return nil, fmt.Errorf("%w %.40q", ErrUnknown, name)
		}
	}
	if len(codings) > maxLayers {
		return nil, fmt.Errorf("the body is compressed %d times over, and the limit is %d", len(codings), maxLayers)
	}
	return codings, nil
}

// A coding keeps its idle decoders, which are costly to make.
type coding struct {
	name string
	idle sync.Pool // of *buffered
}

// buffered is a decoder with the buffer that it reads from.
type buffered struct {
	decoder
	source *bufio.Reader
}

func newCoding(name string, newDecoder func() decoder) *coding {
	c := &coding{name: name}
	c.idle.New = func() any { return &buffered{newDecoder(), bufio.NewReader(nil)} }
	return c
}

// A layer undoes one coding. It takes a decoder at the first Read.
type layer struct {
	coding  *coding
	below   io.ReadCloser
	decoder *buffered
	err     error // what every further Read returns
}

func (l *layer) Read(p []byte) (int, error) {
	if l.decoder == nil && l.err == nil {
		l.err = l.explain(l.start())
	}
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.decoder.Read(p)
	if errors.Is(err, io.EOF) {
		// A connection is used again only once its reply was read to the end.
		_, _ = l.decoder.source.Peek(1)
	}
	l.err = l.explain(err)
	return n, l.err
}

func (l *layer) start() error {
	l.decoder = l.coding.idle.Get().(*buffered)
	source := l.decoder.source
	source.Reset(l.below)
	if _, err := source.Peek(1); err != nil {
		return err
	}
	return l.decoder.reset(source)
}

func (l *layer) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("cannot read the body as the %s that it is said to be: %w", l.coding.name, err)
}

func (l *layer) Close() error {
	if l.decoder != nil {
		l.decoder.source.Reset(nil)
		l.coding.idle.Put(l.decoder)
	}
	l.decoder, l.err = nil, io.ErrClosedPipe
	return l.below.Close()
}
