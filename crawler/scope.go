package crawler

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A scope says which URLs belong to the crawl. It only ever widens, and is safe for concurrent use.
type scope struct {
	kind             Scope
	include, exclude []*regexp.Regexp

	mu    sync.RWMutex
	sites map[string]bool
}

func newScope(s stored.Settings) (*scope, error) {
	include, err := compile(s.Include)
	if err != nil {
		return nil, err
	}
	exclude, err := compile(s.Exclude)
	return &scope{kind: Scope(s.Scope), include: include, exclude: exclude, sites: map[string]bool{}}, err
}

func compile(texts []string) (patterns []*regexp.Regexp, err error) {
	for _, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// site returns the name that all hosts share which come into scope together.
func (s *scope) site(host string) string {
	if s.kind == ScopeDomain {
		return weburl.Domain(host)
	}
	return strings.TrimPrefix(host, "www.")
}

func (s *scope) add(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sites[s.site(host)] = true
}

func (s *scope) hasHost(host string) bool {
	if s.kind == ScopeAny {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sites[s.site(host)]
}

// passes reports whether the include and exclude patterns let a URL through.
func (s *scope) passes(u weburl.URL) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(string(u)) }
	return (s.include == nil || slices.ContainsFunc(s.include, matches)) && !slices.ContainsFunc(s.exclude, matches)
}

func (s *scope) has(u weburl.URL) bool { return s.hasHost(u.Host()) && s.passes(u) }
