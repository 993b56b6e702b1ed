package stored

import (
	"path"
	"slices"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// Clean returns a URL as the crawl knows it: without the parameters that it ignores.
func (s *Settings) Clean(u weburl.URL) weburl.URL {
	if s.IgnoreParams == nil {
		return u
	}
	return u.WithoutParams(func(name string) bool {
		return slices.ContainsFunc(s.IgnoreParams, func(pattern string) bool {
			matches, _ := path.Match(pattern, name) // The patterns were checked before they were stored.
			return matches
		})
	})
}
