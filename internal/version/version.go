// Package version says which mannerbot this is.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/mannerbot/mannerbot"

// release is set by the linker in a release build.
var release string

// String returns the release's version, else the one that the Go tool recorded, else "devel".
var String = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && strings.HasPrefix(m.Version, "v") {
				return m.Version[1:]
			}
		}
	}
	return "devel"
})
