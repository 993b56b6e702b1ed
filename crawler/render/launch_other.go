//go:build !linux

package render

import "github.com/chromedp/chromedp"

// ownProcessGroup does nothing here. The browser ends with this process all the same, when its pipe closes.
func ownProcessGroup(*chromedp.ExecAllocator) {}
