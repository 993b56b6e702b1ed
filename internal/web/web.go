// Package web is the local page, on which a site's owner tests and edits robots.txt and runs an audit.
// It is a front on the library: it judges nothing itself.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// maxRequest has room for a robots.txt well past the 500 KiB that count, with its edit.
const maxRequest = 16 << 20

// A Server serves the page to whoever has its address, which holds a key.
type Server struct {
	listener net.Listener
	key      string
	visitor  *visitor
	auditor  auditor
}

// Listen opens a port of 127.0.0.1, or any free one for zero.
// All requests to sites take their Contact, Delay, Timeout, Proxy and Resolve from the settings.
func Listen(port int, settings *fetch.Gate) (*Server, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	v := &visitor{settings: settings, turn: pace.NewLock(), hosts: map[string]*visitedHost{}}
	return &Server{listener: listener, key: rand.Text(), visitor: v, auditor: auditor{visitor: v}}, nil
}

// URL returns the page's address.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/?key=%s", s.listener.Addr(), s.key) }

// Serve answers requests until the context ends, which also stops an audit.
func (s *Server) Serve(ctx context.Context) error {
	defer s.listener.Close()
	page, err := newPage()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer s.auditor.running.Wait()
	defer cancel()

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", page)
	mux.Handle("POST /judge", endpoint(judge))
	mux.Handle("POST /compare", endpoint(compare))
	mux.Handle("POST /policy", endpoint(writePolicy))
	mux.Handle("POST /mend", endpoint(mend))
	mux.Handle("POST /site", endpoint(s.visitor.readSite))
	mux.Handle("POST /ask", endpoint(s.visitor.ask))
	mux.Handle("POST /audit/start", endpoint(func(_ context.Context, r auditRequest) (auditState, error) { return s.auditor.start(ctx, r) }))
	mux.Handle("POST /audit/stop", endpoint(s.auditor.stop))
	mux.Handle("POST /audit/state", endpoint(s.auditor.look))
	mux.HandleFunc("GET /report", s.auditor.serveReport)

	server := &http.Server{Handler: s.guard(mux), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard keeps out other users of the machine, and the pages of other sites that the browser has open.
func (s *Server) guard(next http.Handler) http.Handler {
	host := s.listener.Addr().String()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		origin := r.Header.Get("Origin")
		hasKey := subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("key")), []byte(s.key)) == 1
		if !hasKey || r.Host != host || origin != "" && origin != "http://"+host {
			http.Error(w, "Open the whole address that mannerbot printed when it last started. Your edits are kept.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// endpoint serves a function as JSON. Its error is sent as text, for the page to show.
func endpoint[Request, Reply any](answer func(context.Context, Request) (Reply, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request); err != nil {
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				err = errors.New("this text is far too long for a robots.txt, of which bots read 500 KiB: paste the right file")
			}
			http.Error(w, sentence(err), http.StatusBadRequest)
			return
		}
		reply, err := answer(r.Context(), request)
		if err != nil {
			http.Error(w, sentence(err), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // It fails only if the browser has left.
	})
}
