package content

import "sync"

// An arena hands out the boxes of one page. They would be a third of all that a crawl with text allocates, so pages reuse them.
type arena struct {
	batches []*batch
	// used is how many boxes have been handed out.
	used int
}

type batch [batchSize]box

const batchSize = 128

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func (a *arena) newBox() *box {
	if a.used%batchSize == 0 {
		a.batches = append(a.batches, spareBatches.Get().(*batch))
	}
	b := &a.batches[a.used/batchSize][a.used%batchSize]
	a.used++
	return b
}

// release ends the life of all the boxes.
func (a *arena) release() {
	for i, batch := range a.batches {
		clear(batch[:min(a.used-i*batchSize, batchSize)])
		spareBatches.Put(batch)
	}
	*a = arena{}
}
