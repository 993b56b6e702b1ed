package schedule

import (
	"hash/maphash"
	"runtime"
	"sync/atomic"
)

const (
	seenWays = 8 // slots in a set, which fill one cache line
	// The number of sets is at least 256, because a slot's place tells the low byte of its hash.
	seenMinSets, seenMaxSets = 1 << 10, 1 << 21
	// AnyDepth is the greatest depth that is told apart, so every key counts as seen at it.
	AnyDepth = 0xff
)

// A Seen remembers keys that the store is known to hold, so that most links never reach it.
// It may forget any key. It takes 16 MiB for a million keys, and 128 MiB at most.
// Anyone may read it; only the scheduler adds to it.
//
// A slot holds a key's hash, with the key's depth in place of the low byte.
type Seen struct {
	seed  maphash.Seed
	table atomic.Pointer[seenTable]
	// filled counts the slots in use.
	filled int
}

// A seenTable's sets may be unmapped once the table is unreachable, so whoever uses them keeps it alive.
type seenTable struct{ sets []seenSet }

type seenSet [seenWays]atomic.Uint64

// NewSeen returns an empty cache.
func NewSeen() *Seen {
	c := &Seen{seed: maphash.MakeSeed()}
	c.table.Store(newSeenTable(seenMinSets))
	return c
}

func (t *seenTable) set(hash uint64) *seenSet { return &t.sets[hash&uint64(len(t.sets)-1)] }

// Has reports whether the store holds a key at this depth or a smaller one.
func (c *Seen) Has(key string, depth int) bool {
	return c.HasHash(maphash.String(c.seed, key), depth)
}

// Hash returns what HasHash takes in place of a key.
func (c *Seen) Hash(key []byte) uint64 { return maphash.Bytes(c.seed, key) }

// Prefetch has the processor load the sets of many hashes at once. One at a time, each lookup would wait for memory.
func (c *Seen) Prefetch(hashes []uint64) {
	table := c.table.Load()
	for _, hash := range hashes {
		table.set(hash)[0].Load()
	}
	runtime.KeepAlive(table)
}

// HasHash is Has for a hash.
func (c *Seen) HasHash(hash uint64, depth int) bool {
	table := c.table.Load()
	defer runtime.KeepAlive(table)
	set := table.set(hash)
	for i := range set {
		if slot := set[i].Load(); slot^hash <= AnyDepth {
			return int(slot&AnyDepth) <= depth
		}
	}
	return false
}

func (c *Seen) add(key string, depth int) {
	table := c.table.Load()
	if c.filled > len(table.sets)*seenWays/2 && len(table.sets) < seenMaxSets {
		table = table.doubled()
		c.table.Store(table)
	}
	filled := table.put(maphash.String(c.seed, key), uint64(min(depth, AnyDepth)))
	if filled {
		c.filled++
	}
}

// put reports whether it has filled an empty slot.
func (t *seenTable) put(hash, depth uint64) (filled bool) {
	defer runtime.KeepAlive(t)
	set := t.set(hash)
	way := int(hash >> 61) // the one to forget if the set is full
	for i := range set {
		if slot := set[i].Load(); slot == 0 || slot^hash <= AnyDepth {
			way = i
			if slot != 0 {
				depth = min(depth, slot&AnyDepth)
			}
			break
		}
	}
	return set[way].Swap(hash&^AnyDepth|depth) == 0
}

func (t *seenTable) doubled() *seenTable {
	defer runtime.KeepAlive(t)
	larger := newSeenTable(2 * len(t.sets))
	for place := range t.sets {
		for i := range t.sets[place] {
			if slot := t.sets[place][i].Load(); slot != 0 {
				larger.put(slot&^AnyDepth|uint64(place)&AnyDepth, slot&AnyDepth)
			}
		}
	}
	return larger
}
