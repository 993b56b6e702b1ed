//go:build unix

package schedule

import (
	"runtime"
	"syscall"
	"unsafe"
)

// newBlocks maps blocks outside Go's heap. Within it, the collector would let as much garbage gather again.
func (c *Seen) newBlocks(count int) []seenBlock {
	size := count * int(unsafe.Sizeof(seenBlock{}))
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return make([]seenBlock, count)
	}
	runtime.AddCleanup(c, func(memory []byte) { _ = syscall.Munmap(memory) }, memory)
	return unsafe.Slice((*seenBlock)(unsafe.Pointer(&memory[0])), count)
}
