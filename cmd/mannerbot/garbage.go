package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// tuneGC lets garbage grow to 12 MiB plus half the live heap between two collections, unless the user has set GOGC.
// A crawl's heap is small and its garbage plentiful: Go's default would collect too often at first, and too seldom later.
func tuneGC() (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(50)
	// These bytes count as live heap. They are never touched, so they take no memory.
	ballast := make([]byte, 24<<20)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(ballast)
	}
}

// limitHeap has garbage collected sooner once large pages make the heap large, unless the user has set a limit.
// An export holds only a few pages at a time, so what is live stays under it.
func limitHeap() (undo func()) {
	const limit = 320 << 20
	before := debug.SetMemoryLimit(-1)
	if before == math.MaxInt64 {
		debug.SetMemoryLimit(limit)
	}
	return func() { debug.SetMemoryLimit(before) }
}
