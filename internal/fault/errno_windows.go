package fault

import "golang.org/x/sys/windows"

// The numbers that package syscall has under the Unix names never occur on Windows.
var (
	refusals  = []error{windows.WSAECONNREFUSED, windows.ERROR_CONNECTION_REFUSED}
	resets    = []error{windows.WSAECONNRESET, windows.WSAECONNABORTED, windows.ERROR_NETNAME_DELETED}
	shortages = []error{windows.WSAEMFILE, windows.WSAENOBUFS, windows.ERROR_TOO_MANY_OPEN_FILES, windows.ERROR_NOT_ENOUGH_MEMORY}
)
