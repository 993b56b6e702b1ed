package contentcoding

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is the limit that RFC 9659 sets for HTTP.
const maxZstdWindow = 8 << 20

var (
	gzipCoding    = newCoding("gzip", func() decoder { return new(gzipDecoder) })
	deflateCoding = newCoding("deflate", func() decoder { return new(deflateDecoder) })
	brotliCoding  = newCoding("Brotli", func() decoder { return new(brotliDecoder) })
	zstdCoding    = newCoding("zstd", newZstdDecoder)
)

// A decoder reads one stream after each reset.
type decoder interface {
	io.Reader
	reset(source *bufio.Reader) error
}

// gzipDecoder joins members, and lets stray bytes follow the last one.
type gzipDecoder struct {
	member gzip.Reader
	source *bufio.Reader
}

func (d *gzipDecoder) reset(source *bufio.Reader) error {
	d.source = source
	err := d.member.Reset(source)
	d.member.Multistream(false)
	if errors.Is(err, io.EOF) { // within the header
		return io.ErrUnexpectedEOF
	}
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	const magic = "\x1f\x8b"
	for {
		n, err := d.member.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		next, err := d.source.Peek(len(magic))
		if err != nil {
			return n, err
		}
		if string(next) != magic {
			return n, io.EOF
		}
		err = d.reset(d.source)
		if n > 0 || err != nil {
			return n, err
		}
	}
}

// deflateDecoder reads a zlib stream, as the standard has it, or the bare deflate that some servers send.
// The coding is not in [Accept], and so too rare for its state to be worth keeping.
type deflateDecoder struct{ io.Reader }

func (d *deflateDecoder) reset(source *bufio.Reader) (err error) {
	start, err := source.Peek(2)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	if isZlibHeader(start[0], start[1]) {
		d.Reader, err = zlib.NewReader(source)
		return err
	}
	d.Reader = flate.NewReader(source)
	return nil
}

// isZlibHeader checks the method, the window's size and the check bits of RFC 1950.
func isZlibHeader(method, flags byte) bool {
	return method&0x8f == 8 && (uint(method)<<8|uint(flags))%31 == 0
}

// brotliDecoder lets stray bytes follow the stream.
type brotliDecoder struct{ stream brotli.Reader }

// errAfterBrotli returns the library's error for stray bytes, which it does not export.
var errAfterBrotli = sync.OnceValue(func() error {
	const emptyStream = "\x06"
	_, err := io.ReadAll(brotli.NewReader(strings.NewReader(emptyStream + "\n")))
	return err
})

func (d *brotliDecoder) reset(source *bufio.Reader) error { return d.stream.Reset(source) }

func (d *brotliDecoder) Read(p []byte) (int, error) {
	n, err := d.stream.Read(p)
	if err != nil && errors.Is(err, errAfterBrotli()) {
		return n, io.EOF
	}
	return n, err
}

type zstdDecoder struct{ *zstd.Decoder }

// newZstdDecoder returns one that starts no goroutine, and so needs no closing.
func newZstdDecoder() decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)) // The options are valid.
	return zstdDecoder{d}
}

func (d zstdDecoder) reset(source *bufio.Reader) error { return d.Reset(source) }
