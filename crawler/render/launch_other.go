//go:build unix && !linux

package render

import "syscall"

// dieWithParent does nothing here. The browser ends with this process all the same, when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}
