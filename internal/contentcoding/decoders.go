package contentcoding

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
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

const gzipMagic = "\x1f\x8b"

// gzipDecoder joins members. The last one may lack its trailer, or have stray bytes after it.
type gzipDecoder struct {
	// header only reads past a member's header, because it would insist on the trailer.
	header   gzip.Reader
	data     io.Reader
	checksum uint32
	source   *bufio.Reader
}

func (d *gzipDecoder) reset(source *bufio.Reader) error {
	d.source, d.checksum = source, 0
	err := d.header.Reset(source)
	switch {
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	case err != nil:
		return err
	case d.data == nil:
		d.data = flate.NewReader(source)
		return nil
	}
	return d.data.(flate.Resetter).Reset(source, nil)
}

func (d *gzipDecoder) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		n, err = d.data.Read(p)
		d.checksum = crc32.Update(d.checksum, crc32.IEEETable, p[:n])
		if errors.Is(err, io.EOF) {
			err = d.nextMember()
		}
	}
	return n, err
}

// nextMember checks a member's trailer, and starts the one after it. It returns [io.EOF] if there is none.
func (d *gzipDecoder) nextMember() error {
	const trailerBytes = 8
	next, err := d.source.Peek(trailerBytes + len(gzipMagic))
	switch {
	case len(next) >= trailerBytes && binary.LittleEndian.Uint32(next) != d.checksum:
		return gzip.ErrChecksum
	case err != nil:
		return err
	case string(next[trailerBytes:]) != gzipMagic:
		return io.EOF
	}
	_, _ = d.source.Discard(trailerBytes) // They are in the buffer.
	return d.reset(d.source)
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
