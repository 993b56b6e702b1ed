package render

import (
	"context"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/rendering"
)

const (
	cacheBudget = 64 << 20 // bytes
	cacheLife   = time.Hour
)

type fetcher = func(context.Context, rendering.Request) (rendering.Response, error)

// A fileCache keeps scripts and stylesheets across pages, whatever their Cache-Control says. The zero value is empty.
// For each key, one page at a time may fetch. The others wait, and one of them takes over if that page gets nothing to keep.
type fileCache struct {
	mu       sync.Mutex
	files    *simplelru.LRU[fileKey, cachedFile]
	size     int
	fetching map[fileKey]chan struct{} // closed when the fetch ends
}

type fileKey struct {
	agent, url string
	// origin is that of a CORS request, since the reply may allow that origin alone.
	origin string
	// anonymous keeps what was fetched with a login from another site's page.
	anonymous bool
}

type cachedFile struct {
	response rendering.Response
	size     int
	fetched  time.Time
}

func (c *fileCache) get(ctx context.Context, agent string, request rendering.Request, fetch fetcher) (rendering.Response, error) {
	key := fileKey{agent: agent, url: request.URL, origin: request.Header.Get("Origin"), anonymous: request.Anonymous}
	for {
		cached, other := c.claim(key)
		if cached != nil {
			return *cached, nil
		}
		if other == nil {
			break
		}
		select {
		case <-other:
		case <-ctx.Done():
			return rendering.Response{}, ctx.Err()
		}
	}
	defer c.release(key)
	// A question about the browser's own copy would get an answer that is of no use to other pages.
	request.Header.Del("If-None-Match")
	request.Header.Del("If-Modified-Since")
	response, err := fetch(ctx, request)
	if err == nil && !pace.IsFault(response.Status) {
		c.keep(key, response)
	}
	return response, err
}

// claim returns the file, or the end of another page's fetch. If it returns neither, the caller must fetch and then release.
func (c *fileCache) claim(key fileKey) (cached *rendering.Response, other <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil {
		c.files, _ = simplelru.NewLRU(math.MaxInt, func(_ fileKey, f cachedFile) { c.size -= f.size }) // Only a size below 1 fails.
		c.fetching = map[fileKey]chan struct{}{}
	}
	if f, ok := c.files.Get(key); ok && time.Since(f.fetched) < cacheLife {
		return &f.response, nil
	}
	if other, ok := c.fetching[key]; ok {
		return nil, other
	}
	c.files.Remove(key)
	c.fetching[key] = make(chan struct{})
	return nil, nil
}

func (c *fileCache) release(key fileKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.fetching[key])
	delete(c.fetching, key)
}

func (c *fileCache) keep(key fileKey, response rendering.Response) {
	size := 512 + len(key.url) + cap(response.Body) + sizeOf(response.Header)
	if size > cacheBudget {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.Add(key, cachedFile{response: response, size: size, fetched: time.Now()})
	c.size += size
	for c.size > cacheBudget {
		c.files.RemoveOldest()
	}
}

func sizeOf(header http.Header) (size int) {
	for name, values := range header {
		for _, value := range values {
			size += 64 + len(name) + len(value)
		}
	}
	return size
}
