//go:build !unix

package schedule

func newSeenTable(sets int) *seenTable { return &seenTable{make([]seenSet, sets)} }
