package schedule

import (
	"hash/maphash"
	"runtime"
	"slices"
	"sync/atomic"
)

const (
	seenWays = 8 // slots in a set, which fill one cache line
	// A block has at least 256 sets, because a slot's place tells the low byte of its hash.
	blockSets, maxBlocks = 1 << 10, 1 << 11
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

// A seenTable grows by more blocks, so it never takes more than its own size.
// They may be unmapped once the cache is unreachable, so whoever uses them keeps that alive.
type seenTable []*seenBlock

type (
	seenBlock [blockSets]seenSet
	seenSet   [seenWays]atomic.Uint64
)

// NewSeen returns an empty cache.
func NewSeen() *Seen {
	c := &Seen{seed: maphash.MakeSeed()}
	c.table.Store(&seenTable{new(seenBlock)})
	return c
}

func (t seenTable) set(hash uint64) *seenSet {
	return &t[hash/blockSets&uint64(len(t)-1)][hash%blockSets]
}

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
	runtime.KeepAlive(c)
}

// HasHash is Has for a hash.
func (c *Seen) HasHash(hash uint64, depth int) bool {
	defer runtime.KeepAlive(c)
	set := c.table.Load().set(hash)
	for i := range set {
		if slot := set[i].Load(); slot^hash <= AnyDepth {
			return int(slot&AnyDepth) <= depth
		}
	}
	return false
}

func (c *Seen) add(key string, depth int) {
	if blocks := len(*c.table.Load()); c.filled > blocks*blockSets*seenWays/2 && blocks < maxBlocks {
		c.double()
	}
	hash := maphash.String(c.seed, key)
	if c.table.Load().set(hash).put(hash, uint64(min(depth, AnyDepth))) {
		c.filled++
	}
}

// put reports whether it has filled an empty slot.
func (s *seenSet) put(hash, depth uint64) (filled bool) {
	way := int(hash >> 61) // the one to forget if the set is full
	for i := range s {
		if slot := s[i].Load(); slot == 0 || slot^hash <= AnyDepth {
			way = i
			if slot != 0 {
				depth = min(depth, slot&AnyDepth)
			}
			break
		}
	}
	return s[way].Swap(hash&^AnyDepth|depth) == 0
}

// double moves half of each set's keys to a new block. A reader may miss a key meanwhile.
func (c *Seen) double() {
	old := *c.table.Load()
	table := slices.Clone(old)
	for blocks, i := c.newBlocks(len(old)), 0; i < len(blocks); i++ {
		table = append(table, &blocks[i])
	}
	c.table.Store(&table)
	for _, block := range old {
		for place := range block {
			for i := range seenWays {
				if slot := block[place][i].Swap(0); slot != 0 {
					hash := slot&^AnyDepth | uint64(place)&AnyDepth
					table.set(hash).put(hash, slot&AnyDepth)
				}
			}
		}
	}
}
