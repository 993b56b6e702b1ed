package scan

import "bytes"

// A class is a set of bytes that HTML's syntax treats alike.
type class uint16

const (
	space class = 1 << iota
	letter
	digit
	quote
	slash
	equals
	less
	greater
	comma

	endsTagName = space | slash | greater
)

var classOf = func() (table [256]class) {
	for class, members := range map[class]string{
		space:   " \t\n\f\r",
		letter:  "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit:   "0123456789",
		quote:   `"'`,
		slash:   "/",
		equals:  "=",
		less:    "<",
		greater: ">",
		comma:   ",",
	} {
		for _, c := range members {
			table[c] = class
		}
	}
	return table
}()

func is(c byte, set class) bool { return classOf[c]&set != 0 }

// skipWhile returns the first position from i whose byte is not in set.
func skipWhile(text []byte, i int, set class) int {
	for i < len(text) && is(text[i], set) {
		i++
	}
	return i
}

// skipUntil returns the first position from i whose byte is in set, or len(text).
func skipUntil(text []byte, i int, set class) int {
	for i < len(text) && !is(text[i], set) {
		i++
	}
	return i
}

// find returns the first position of c from i, or len(text).
func find(text []byte, i int, c byte) int {
	if i < len(text) {
		if text[i] == c { // common enough to save the call
			return i
		}
		if n := bytes.IndexByte(text[i:], c); n >= 0 {
			return i + n
		}
	}
	return len(text)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		c += 'a' - 'A'
	}
	return c
}

// equalFold ignores ASCII case only, as HTML does: bytes.EqualFold would take ſ for s.
func equalFold[Text string | []byte](a []byte, b Text) bool {
	if len(a) != len(b) {
		return false
	}
	for i, c := range a {
		if lower(c) != lower(b[i]) {
			return false
		}
	}
	return true
}

// longestName is the length of the longest tag or attribute name that matters.
const longestName = len("data-turbo-method")

// lowerName returns name in lower case, held in buf, or nil if it is too long to matter.
func lowerName(buf *[longestName]byte, name []byte) []byte {
	if len(name) > len(buf) {
		return nil
	}
	for i, c := range name {
		buf[i] = lower(c)
	}
	return buf[:len(name)]
}
