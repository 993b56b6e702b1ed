package robots

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes = 32 << 20
	// Parsed rules take about this many times their text, plus a fixed part.
	parsedFactor, parsedOverhead = 8, 1 << 10
)

// A Cache keeps the rules of recently used origins, each for one agent, in about 32 MiB.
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
	entry := cached{file.For(agent), file.Expires, parsedOverhead + parsedFactor*(len(file.Body)+len(file.TDMRep))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent == nil {
		// The only error is for a size below one.
		c.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, old cached) { c.bytes -= old.size })
	}
	key := cacheKey{agent.Name, origin}
	c.recent.Remove(key)
	c.recent.Add(key, entry)
	for c.bytes += entry.size; c.bytes > cacheBytes; {
		c.recent.RemoveOldest()
	}
	return entry.rules
}
