package logs

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// longestLine is the length past which a line is unreadable.
const longestLine = 64 << 10

// Lines counts the lines of one log. Blank ones do not count.
type Lines struct {
	Read, Unreadable int
	// FirstUnreadable is a line number, or 0.
	FirstUnreadable int
}

// Read adds a log in the combined format or in JSON, plain or gzipped. Logs may come in any order.
// It fails only if the reader does or the context ends, and what was read until then stays counted.
func (t *Tally) Read(ctx context.Context, log io.Reader) (Lines, error) {
	var lines Lines
	text, err := textOf(log)
	for number := 1; err == nil; number++ {
		if ctx.Err() != nil {
			return lines, ctx.Err()
		}
		var line []byte
		line, err = text.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		for errors.Is(err, bufio.ErrBufferFull) {
			line = nil
			_, err = text.ReadSlice('\n')
		}
		if line = bytes.TrimSpace(line); len(line) == 0 && !tooLong {
			continue
		}
		if r, ok := parseLine(string(line)); ok {
			lines.Read++
			t.add(ctx, r)
		} else if lines.Unreadable++; lines.Unreadable == 1 {
			lines.FirstUnreadable = number
		}
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return lines, err
}

// textOf unpacks a log if it starts as gzip does, whatever its name.
func textOf(log io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(log)
	magic, err := raw.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if log = raw; string(magic) == "\x1f\x8b" {
		if log, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	return bufio.NewReaderSize(transform.NewReader(log, unicode.BOMOverride(transform.Nop)), longestLine), nil
}
