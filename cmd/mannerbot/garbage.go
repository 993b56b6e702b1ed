package main

import (
	"math"
	"runtime/debug"
)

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
