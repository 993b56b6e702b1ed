//go:build !unix

package schedule

func (*Seen) newBlocks(count int) []seenBlock { return make([]seenBlock, count) }
