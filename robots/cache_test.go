package robots_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/robots"
)

// largeCopy returns 400 KB in 10,000 rules, with lines of the other kinds that rules keep.
func largeCopy() *robots.Copy {
	body := []byte("Sitemap: https://example.com/s.xml\nUser-agent: *\nContent-Usage: /a train-ai=n\n")
	for i := range 10_000 {
		body = fmt.Appendf(body, "Disallow: /withdrawn/%017d\n", i)
	}
	body = append(body, "User-agent: __usage_ai-training\nDisallow: /\n"...)
	return &robots.Copy{Status: 200, Body: body, Expires: noon.Add(time.Hour)}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestCacheHoldsManyLargeFilesWithinItsBound(t *testing.T) {
	var cache robots.Cache
	own, file, before := agent(t, "own"), largeCopy(), liveBytes()
	for i := range 120 {
		cache.Put(own, fmt.Sprint("http://", i), file)
	}
	if grown := liveBytes() - before; grown > 68<<20 {
		t.Errorf("the cache takes %d MiB", grown>>20)
	}
	if cache.Get("own", "http://40", noon) == nil || cache.Get("own", "http://0", noon) != nil {
		t.Error("the newest 80 should be kept, and the oldest should not")
	}
}

func TestCachedRulesAreOneAgentsAndExpire(t *testing.T) {
	var cache robots.Cache
	file := &robots.Copy{Status: 200, Expires: noon.Add(time.Hour)}
	if rules := cache.Put(agent(t, "own"), "http://a", file); cache.Get("own", "http://a", noon) != rules {
		t.Error("the rules are gone")
	}
	if cache.Get("other", "http://a", noon) != nil || cache.Get("own", "http://a", file.Expires) != nil {
		t.Error("got rules that are another agent's or expired")
	}
}
