package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// longestLine is the length past which a line is unreadable.
const longestLine = 64 << 10

// Lines counts the lines of one log. Blank ones and the headings of the W3C format do not count.
type Lines struct {
	Read, Unreadable int
	// FirstUnreadable is a line number, or 0.
	FirstUnreadable int
	// WithoutAgent counts those of the unreadable lines that are sound but for one thing: the server does not log the
	// User-Agent, as in the common format. No bot can be told in them.
	WithoutAgent int
}

// Read adds a log, plain or gzipped, with any line ending. Logs may come in any order. The formats are common and combined,
// W3C extended, that of AWS load balancers, and the JSON lines of nginx, Caddy, Traefik and Cloudflare.
// It fails only if the reader does or the context ends, and what was read until then stays counted.
func (t *Tally) Read(ctx context.Context, log io.Reader) (Lines, error) {
	var lines Lines
	var p parser
	text, err := textOf(log)
	for number := 1; err == nil; number++ {
		if ctx.Err() != nil {
			return lines, ctx.Err()
		}
		var line string
		line, err = nextLine(text)
		if line == "" || p.readDirective(line) {
			continue
		}
		r, ok := p.parse(line)
		if ok && !r.noAgentField {
			lines.Read++
			t.add(ctx, r)
			continue
		}
		lines.Unreadable++
		lines.FirstUnreadable = cmp.Or(lines.FirstUnreadable, number)
		if ok {
			lines.WithoutAgent++
		}
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return lines, err
}

// tooLong stands for a line that is. It is in no format.
const tooLong = "…"

// nextLine returns a line without the space around it, and without the byte order mark that joining files leaves.
func nextLine(text *bufio.Reader) (string, error) {
	line, err := text.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")), err
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = text.ReadSlice('\n')
	}
	return tooLong, err
}

// textOf unpacks a log if it starts as gzip does, whatever its name.
func textOf(log io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(log)
	magic, err := raw.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	log = raw
	if string(magic) == "\x1f\x8b" {
		log, err = gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
	}
	return bufio.NewReaderSize(&lineFeeds{text: withoutBOM(log)}, longestLine), nil
}

// withoutBOM drops a byte order mark, and decodes UTF-16 by it.
func withoutBOM(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// lineFeeds turns each CR and CRLF into LF. Servers escape a carriage return within a line.
type lineFeeds struct {
	text    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.text.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, c := range p[:n] {
		switch {
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !l.afterCR:
			kept = append(kept, c)
		}
		l.afterCR = c == '\r'
	}
	return len(kept), err
}
