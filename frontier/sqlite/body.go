package sqlite

import "slices"

// partBytes is the most of a body that goes into one row. SQLite and its driver each copy a row whole.
// It is part of the format.
const partBytes = 1 << 20

// splitBody returns what goes into the entry's own row, and the rest.
func splitBody(body []byte) (start, rest []byte) {
	end := min(len(body), partBytes)
	return body[:end], body[end:]
}

func (t *transaction) writeRestOfBody(key string, rest []byte) {
	number := 0
	for part := range slices.Chunk(rest, partBytes) {
		number++
		t.exec("INSERT INTO body_parts VALUES (?, ?, ?)", key, number, part)
	}
}

// wholeBody returns the body whose start an entry's row holds.
func (t *transaction) wholeBody(key string, start []byte) []byte {
	if len(start) != partBytes || t.format() < currentFormat {
		return start
	}
	var size int
	t.one("SELECT coalesce(sum(length(part)), 0) FROM body_parts WHERE key = ?", []any{key}, &size)
	body := slices.Grow(start, size)
	var part []byte
	t.each("SELECT part FROM body_parts WHERE key = ? ORDER BY number", []any{key}, []any{&part}, func() bool {
		body = append(body, part...)
		return true
	})
	return body
}
