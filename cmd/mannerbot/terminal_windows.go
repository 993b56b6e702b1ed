package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// takesControlCodes asks a console to act on them, since a classic one prints them unless it is told. One that cannot gets plain text.
func takesControlCodes(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
