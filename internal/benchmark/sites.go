//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

const paragraph = `<p class="body-copy">Sow broad beans in <strong>late autumn</strong>, two fingers deep &amp; a hand apart. ` +
	`<span class="aside" lang="en">Pinch out the tips once the first pods set</span>, and the blackfly will go next door instead.</p>` + "\n"

// A score is what the servers saw: distinct pages, requests that robots.txt forbids, and gaps below its delay.
type score struct{ pages, forbidden, tooSoon int }

type sites struct {
	seeds, paths []string
	hosts        []*host
}

type host struct {
	load   workload
	server http.Server

	mu    sync.Mutex
	score score
	seen  map[string]bool
	last  time.Time
}

func serve(load workload) (*sites, error) {
	s := &sites{}
	for n := range load.pages {
		s.paths = append(s.paths, "/"+strconv.Itoa(n))
	}
	seed := "/0"
	if load.folder != "" {
		seed = "/index.html"
		err := fs.WalkDir(os.DirFS(load.folder), ".", func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".html") {
				s.paths = append(s.paths, "/"+name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for n := range load.hosts {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.2.%d.%d:0", n/200, n%200+1))
		if err != nil {
			s.close()
			return nil, err
		}
		h := &host{load: load, seen: map[string]bool{}}
		h.server.Handler = h
		go func() { _ = h.server.Serve(listener) }() // It ends with close.
		s.hosts, s.seeds = append(s.hosts, h), append(s.seeds, "http://"+listener.Addr().String()+seed)
	}
	return s, nil
}

func (s *sites) close() {
	for _, h := range s.hosts {
		_ = h.server.Close()
	}
}

func (s *sites) total() (sum score) {
	for _, h := range s.hosts {
		h.mu.Lock()
		sum = score{sum.pages + len(h.seen), sum.forbidden + h.score.forbidden, sum.tooSoon + h.score.tooSoon}
		h.mu.Unlock()
	}
	return sum
}

func (h *host) note(path string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.last) < h.load.delay {
		h.score.tooSoon++
	}
	h.last = time.Now()
	if strings.HasPrefix(path, "/members/") {
		h.score.forbidden++
	} else if path != "/robots.txt" {
		h.seen[path] = true
	}
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.note(r.URL.Path)
	time.Sleep(h.load.latency)
	var body []byte
	n, err := strconv.Atoi(r.URL.Path[1:])
	switch {
	case r.URL.Path == "/robots.txt":
		body, err = fmt.Appendf(nil, "User-agent: *\nDisallow: /members/\nDisallow: /*?print=\nCrawl-delay: %g\n", h.load.delay.Seconds()), nil
	case h.load.folder != "":
		body, err = fs.ReadFile(os.DirFS(h.load.folder), path.Clean(r.URL.Path)[1:])
	case err == nil:
		body = h.page(n)
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

// page has 51 links: a forbidden one, 20 that every page has, 10 to its children and 20 scattered ones.
func (h *host) page(n int) []byte {
	prose := strings.Repeat(paragraph, h.load.paragraphs)
	b := fmt.Appendf(make([]byte, 0, 51*(100+len(prose))), `<!doctype html><html><head><meta charset="utf-8"><title>Plot %d</title></head><body><a href="/members/">Members</a>`, n)
	for i := range 50 {
		to := i
		if i >= 30 {
			to = (n + 1) * (i*7207 + 13)
		} else if i >= 20 {
			to = 10*n + i - 19
		}
		b = strconv.AppendInt(append(b, `<section class="entry"><h3><a class="more" href="/`...), int64(to%h.load.pages), 10)
		b = append(append(append(b, `">The next plot along</a></h3>`...), prose...), "</section>\n"...)
	}
	return b
}
