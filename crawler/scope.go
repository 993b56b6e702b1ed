package crawler

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A scope says which URLs belong to the crawl. It learns only what the store has accepted, only ever widens,
// and is safe for concurrent use.
type scope struct {
	kind             Scope
	include, exclude []*regexp.Regexp

	mu sync.RWMutex
	// sites has the names that are in scope, and is false for those of forgotten seeds.
	sites map[string]bool
	// folders has each site's name joined with the path of a folder, for ScopePath.
	folders map[string]bool
}

func newScope(kind Scope, include, exclude []*regexp.Regexp) *scope {
	return &scope{kind: kind, include: include, exclude: exclude, sites: map[string]bool{}, folders: map[string]bool{}}
}

// site returns the name that all hosts share which come into scope together.
func (s *scope) site(host string) string {
	if s.kind == ScopeDomain {
		return weburl.Domain(host)
	}
	return strings.TrimPrefix(host, "www.")
}

// widen takes in amendments of the job.
func (s *scope) widen(job stored.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seed := range job.Forgotten {
		if site := s.site(weburl.URL(seed).Host()); !s.sites[site] {
			s.sites[site] = false
		}
	}
	for _, seed := range job.Seeds {
		s.sites[s.site(weburl.URL(seed).Host())] = true
		if u := weburl.URL(seed); s.kind == ScopePath && !mayBeFolder(u) {
			s.addFolder(folderOf(u))
		}
	}
	for _, host := range job.Moved {
		s.sites[s.site(host)] = true
	}
	for _, folder := range job.Folders {
		s.addFolder(weburl.URL(folder))
	}
}

func (s *scope) addFolder(folder weburl.URL) { s.folders[s.site(folder.Host())+folder.Path()] = true }

func (s *scope) hasHost(host string) bool {
	if s.kind == ScopeAny {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.sites[s.site(host)]
}

// isForgotten reports whether only a forgotten seed had brought the host into scope.
func (s *scope) isForgotten(host string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	inScope, known := s.sites[s.site(host)]
	return known && !inScope
}

// covers reports whether a URL is on the crawl's hosts and, for ScopePath, under one of its folders.
func (s *scope) covers(u weburl.URL) bool {
	if hasHost := s.hasHost(u.Host()); !hasHost || s.kind != ScopePath {
		return hasHost
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	place := s.site(u.Host()) + pathOf(u) + "/"
	for i := range len(place) {
		if place[i] == '/' && s.folders[place[:i+1]] {
			return true
		}
	}
	return false
}

// passesFilters reports whether the include and exclude patterns let a URL through.
func (s *scope) passesFilters(u weburl.URL) bool {
	return (len(s.include) == 0 || matchesAny(s.include, u)) && !s.isExcluded(u)
}

func (s *scope) isExcluded(u weburl.URL) bool { return matchesAny(s.exclude, u) }

func matchesAny(patterns []*regexp.Regexp, u weburl.URL) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(string(u)) })
}

func (s *scope) has(u weburl.URL) bool { return s.covers(u) && s.passesFilters(u) }

// noteFolder brings the folder in which a seed has ended up into scope: for this visit now, and for others with the commit.
func (s *scope) noteFolder(v *visit) {
	if s.kind != ScopePath || !v.task.Seed {
		return
	}
	if folder := folderOf(v.url); !s.covers(folder) {
		v.folder = folder
		v.result.Job = append(v.result.Job, stored.Encode(stored.Job{Folders: []string{string(folder)}}))
	}
}

func pathOf(u weburl.URL) string {
	path, _, _ := strings.Cut(weburl.URL(u.Key()).Path(), "?")
	return path
}

func folderOf(u weburl.URL) weburl.URL {
	path := pathOf(u)
	return weburl.URL(u.Origin() + path[:strings.LastIndexByte(path, '/')+1])
}

// mayBeFolder reports whether a seed such as /docs may be a folder that lacks its slash. Only the server can tell.
func mayBeFolder(u weburl.URL) bool {
	name := pathOf(u)[len(folderOf(u).Path()):]
	return name != "" && !strings.Contains(name, ".")
}

// isUnder reports whether a URL is in a folder, which may be empty.
func isUnder(u, folder weburl.URL) bool {
	return folder != "" && u.Host() == folder.Host() && strings.HasPrefix(pathOf(u), folder.Path())
}
