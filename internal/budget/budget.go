// Package budget caps in bytes what a crawl's workers hold at once, so that large pages make them wait.
package budget

import (
	"bytes"
	"context"

	"golang.org/x/sync/semaphore"
)

// A Pool lends bytes, first come first served. One who wants more than it has gets it all.
type Pool struct {
	size int64
	free *semaphore.Weighted
}

// NewPool returns a pool of that many bytes.
func NewPool(size int64) *Pool { return &Pool{size, semaphore.NewWeighted(size)} }

// A Loan is a part of a pool. The zero value is none.
type Loan struct {
	pool *Pool
	size int64
}

// Take waits until the bytes are free.
func (p *Pool) Take(ctx context.Context, size int64) (Loan, error) {
	size = min(size, p.size)
	if err := p.free.Acquire(ctx, size); err != nil {
		return Loan{}, err
	}
	return Loan{p, size}, nil
}

// Shrink gives back what the loan has beyond a size.
func (l *Loan) Shrink(size int64) {
	if size < l.size {
		l.pool.free.Release(l.size - size)
		l.size = size
	}
}

// Release gives everything back.
func (l *Loan) Release() { l.Shrink(0) }

// TreeSize estimates the memory that the parsed tree of an HTML page takes.
func TreeSize(page []byte) int64 {
	const bytesPerTag = 200
	return int64(2*len(page) + bytesPerTag*bytes.Count(page, []byte("<")))
}
