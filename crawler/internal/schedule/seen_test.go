package schedule

import (
	"strconv"
	"testing"
)

func TestTheSeenCacheGrowsWithItsDistinctKeys(t *testing.T) {
	const keys = 1_000_000
	c := NewSeen()
	for i := range 2 * keys {
		c.add(strconv.Itoa(i%keys), 1)
	}
	known, invented := 0, 0
	for i := range keys {
		if c.Has(strconv.Itoa(i), 1) {
			known++
		}
		if c.Has(strconv.Itoa(keys+i), 1) {
			invented++
		}
	}
	if bytes := len(*c.table.Load()) * blockSets * seenWays * 8; bytes > 16<<20 || known < keys*98/100 || invented > 0 {
		t.Errorf("in %d bytes it knows %d keys, and %d that it was never given", bytes, known, invented)
	}
}
