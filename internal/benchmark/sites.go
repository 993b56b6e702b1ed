//go:build linux

package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"io/fs"
	"log"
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
	`<span class="aside" lang="en">Pinch out the tips once the first pods set</span>, ` +
	`and the blackfly will go next door instead.</p>` + "\n"

const (
	appShell  = `<!doctype html><meta charset="utf-8"><div id="app"></div><script src="/app.js"></script>`
	appScript = `fetch("/api" + location.pathname).then((r) => r.text()).then((html) => { app.innerHTML = html })`
)

// A score is what the servers saw: distinct pages, requests that robots.txt forbids, and gaps below its delay.
type score struct{ pages, forbidden, tooSoon int }

type sites struct {
	seeds, paths []string
	hosts        []*host
	certificate  []byte // in PEM, if the sites are secure
}

type host struct {
	load   workload
	server http.Server
	zipped map[string][]byte // by path; shared by all hosts, and never changed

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
	var addresses []net.IP
	for n := range load.hosts {
		addresses = append(addresses, net.IPv4(127, 2, byte(n/200), byte(n%200+1)))
	}
	scheme, config, zipped := "http://", (*tls.Config)(nil), map[string][]byte{}
	if load.secure {
		var err error
		config, s.certificate, err = selfSigned(addresses)
		if err != nil {
			return nil, err
		}
		scheme, zipped = "https://", zipAll(load, s.paths)
	}
	for _, address := range addresses {
		listener, err := net.Listen("tcp", address.String()+":0")
		if err != nil {
			s.close()
			return nil, err
		}
		if load.secure {
			listener = tls.NewListener(listener, config)
		}
		h := &host{load: load, zipped: zipped, seen: map[string]bool{}}
		h.server.Handler = h
		h.server.ErrorLog = log.New(io.Discard, "", 0) // A client may drop a spare connection in the middle of its handshake.
		go func() { _ = h.server.Serve(listener) }()   // It ends with close.
		s.hosts, s.seeds = append(s.hosts, h), append(s.seeds, scheme+listener.Addr().String()+seed)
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
	} else if path != "/robots.txt" && (!h.load.scripted || strings.HasPrefix(path, "/api/")) {
		h.seen[path] = true // A scripted page counts once its script has run.
	}
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	zipped := h.zipped[r.URL.Path]
	if zipped != nil && (r.ProtoMajor != 2 || !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")) {
		http.Error(w, "this workload is for HTTP/2 and gzip", http.StatusNotAcceptable) // The page does not count.
		return
	}
	h.note(r.URL.Path)
	time.Sleep(h.load.latency)
	body, err := zipped, error(nil)
	if zipped != nil {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
	} else {
		body, err = h.load.body(r.URL.Path)
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if r.URL.Path == "/app.js" {
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Cache-Control", "max-age=3600")
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

func (load workload) body(urlPath string) ([]byte, error) {
	switch {
	case urlPath == "/robots.txt":
		return fmt.Appendf(nil, "User-agent: *\nDisallow: /members/\nDisallow: /*?print=\nCrawl-delay: %g\n", load.delay.Seconds()), nil
	case load.folder != "":
		return fs.ReadFile(os.DirFS(load.folder), path.Clean(urlPath)[1:])
	case urlPath == "/app.js":
		return []byte(appScript), nil
	}
	number, isContent := strings.CutPrefix(urlPath, "/api")
	n, err := strconv.Atoi(strings.TrimPrefix(number, "/"))
	if err != nil {
		return nil, err
	}
	if load.scripted && !isContent {
		return []byte(appShell), nil
	}
	return load.page(n), nil
}

// page has 51 links: a forbidden one, 20 that every page has, 10 to its children and 20 scattered ones.
func (load workload) page(n int) []byte {
	prose := strings.Repeat(paragraph, load.paragraphs)
	b := make([]byte, 0, 51*(100+len(prose)))
	b = fmt.Appendf(b, `<!doctype html><html><head><meta charset="utf-8"><title>Plot %d</title></head>`, n)
	b = append(b, `<body><a href="/members/">Members</a>`...)
	for i := range 50 {
		to := i
		if i >= 30 {
			to = (n + 1) * (i*7207 + 13)
		} else if i >= 20 {
			to = 10*n + i - 19
		}
		b = strconv.AppendInt(append(b, `<section class="entry"><h3><a class="more" href="/`...), int64(to%load.pages), 10)
		b = append(append(append(b, `">The next plot along</a></h3>`...), prose...), "</section>\n"...)
	}
	return b
}
