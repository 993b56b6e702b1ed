package rendering

import (
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Route returns a URL's fragment if that is a page of a single-page application, such as "#/about", and otherwise "".
// A query in it is cut off, since that usually names a heading.
func Route(url string) string {
	_, fragment, _ := strings.Cut(url, "#")
	fragment, _, _ = strings.Cut(strings.TrimSpace(fragment), "?")
	fragment, _, _ = strings.Cut(fragment, "#")
	isRoute := strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!")
	if !isRoute || slices.Contains([]string{"/", "!", "!/"}, fragment) {
		return ""
	}
	// A route is spelt as a path is, which also makes it fit for a key.
	spelt, err := weburl.Parse("http://route.invalid/" + fragment)
	if err != nil || spelt.Trap() != "" {
		return ""
	}
	return "#" + spelt.Path()[1:]
}
