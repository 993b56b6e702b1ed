package mcp

import (
	"math"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/internal/plain"
)

const (
	// longestLine is how many bytes of a title, a message or a rule a result repeats.
	longestLine = 500
	// longestResult is about how many bytes a list or a file in a result may take.
	longestResult = 40_000

	cacheBytes = 8 << 20
	cacheLife  = 15 * time.Minute
)

// clip makes one short line of text that may come from a site.
func clip(text string, most int) string { return cut(plain.Text(visible(cut(text, most))), most) }

func cut(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// unseen are Unicode's tag characters and its supplementary variation selectors. A model reads them, and a person cannot.
var unseen = &unicode.RangeTable{R32: []unicode.Range32{{Lo: 0xe0000, Hi: 0xe01ef, Stride: 1}}}

func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unseen, r) {
			return -1
		}
		return r
	}, text)
}

// A cache keeps the long results whose later parts may be asked for. Past its bytes it keeps only the newest.
// It is safe for concurrent use.
type cache[T any] struct {
	mu     sync.Mutex
	recent *simplelru.LRU[string, cached[T]]
	bytes  int
}

type cached[T any] struct {
	value   T
	size    int
	expires time.Time
}

func newCache[T any]() *cache[T] {
	c := &cache[T]{}
	// The only error is for a size below one.
	c.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ string, old cached[T]) { c.bytes -= old.size })
	return c
}

func (c *cache[T]) get(key string) (value T, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.recent.Get(key)
	if !ok || time.Now().After(entry.expires) {
		return value, false
	}
	return entry.value, true
}

func (c *cache[T]) put(key string, value T, size int) {
	const perEntry = 256
	c.mu.Lock()
	defer c.mu.Unlock()
	size += perEntry + len(key)
	c.recent.Remove(key)
	c.recent.Add(key, cached[T]{value, size, time.Now().Add(cacheLife)})
	for c.bytes += size; c.bytes > cacheBytes && c.recent.Len() > 1; {
		c.recent.RemoveOldest()
	}
}

func (c *cache[T]) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent.Remove(key)
}
