//go:build !windows

package fault

import "syscall"

var (
	refusals  = []error{syscall.ECONNREFUSED}
	resets    = []error{syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE}
	shortages = []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM}
)
