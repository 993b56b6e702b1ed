//go:build unix

package schedule

import (
	"runtime"
	"syscall"
	"unsafe"
)

// newSeenTable maps a table outside Go's heap. Within it, the collector would let as much garbage gather again.
func newSeenTable(sets int) *seenTable {
	size := sets * int(unsafe.Sizeof(seenSet{}))
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return &seenTable{make([]seenSet, sets)}
	}
	table := &seenTable{unsafe.Slice((*seenSet)(unsafe.Pointer(&memory[0])), sets)}
	runtime.AddCleanup(table, func(memory []byte) { _ = syscall.Munmap(memory) }, memory)
	return table
}
