package robots

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const cacheBytes = 64 << 20

// A Cache keeps the rules of recently used origins, each for one agent, in about 64 MiB.
// The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	recent *simplelru.LRU[cacheKey, cached]
	bytes  int // the sum of the entries' sizes
}

type cacheKey struct{ agent, origin string }

type cached struct {
	rules   *Rules
	expires time.Time
	size    int
}

// Get returns an origin's rules for the agent of that name, or nil if they are absent or have expired.
func (c *Cache) Get(agent, origin string, now time.Time) *Rules {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		return nil
	}
	if entry, ok := c.recent.Get(cacheKey{agent, origin}); ok && now.Before(entry.expires) {
		return entry.rules
	}
	return nil
}

// Put keeps and returns the rules that an origin's copy holds for an agent.
func (c *Cache) Put(agent Agent, origin string, file *Copy) *Rules {
	rules := file.For(agent)
	entry := cached{rules, file.Expires, rules.Size()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		// The only error is for a size below one.
		c.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, old cached) { c.bytes -= old.size })
	}
	key := cacheKey{agent.Name, origin}
	c.recent.Remove(key)
	c.recent.Add(key, entry)
	c.bytes += entry.size
	for c.bytes > cacheBytes {
		c.recent.RemoveOldest()
	}
	return entry.rules
}

// Size returns about how many bytes the rules take in a cache.
func (r *Rules) Size() int {
	// These are the fixed parts of an entry, of a string in a list, and of a statement or a reservation.
	const perEntry, perString, perStatement, perReservation = 1 << 10, 32, 512, 128
	size := perEntry + r.index.Size()
	if r.usage.training != nil {
		size += r.usage.training.Size()
	}
	for _, url := range slices.Concat(r.sitemaps, r.usage.licenseNames) {
		size += perString + len(url)
	}
	for _, s := range slices.Concat(r.usage.statements, slices.Concat(r.usage.licenses...)) {
		size += perStatement + s.path.Priority
	}
	for _, reservation := range r.usage.reservations {
		size += perReservation + reservation.path.Priority
	}
	return size
}
