package gate

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// An internet gives a sender its names and its connections, which are pipes to one server. It opens no socket.
type internet struct {
	*Sender
	began     time.Time
	accepted  chan net.Conn
	addresses pace.Addresses
	// dialling, if not nil, may delay or fail a connection.
	dialling func(ctx context.Context, address string) error
	handler  http.HandlerFunc

	mu      sync.Mutex
	names   map[string][]string
	lookups int
	heard   []string
}

// A pipeEnd is the server's end of a connection, with the address that was dialled.
type pipeEnd struct {
	net.Conn
	address string
}

func (p pipeEnd) LocalAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(p.address))
}

func onInternet(t *testing.T, name string, settings Settings, test func(*testing.T, *internet)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			n := &internet{Sender: newSender(t, settings), began: time.Now(), accepted: make(chan net.Conn), names: map[string][]string{}}
			n.network.resolver.query, n.network.connect = n.query, n.connect
			server := &http.Server{Handler: n}
			go server.Serve(n) //nolint:errcheck // It ends when it is closed.
			defer server.Close()
			test(t, n)
		})
	})
}

func newSender(t *testing.T, settings Settings) *Sender {
	t.Helper()
	s, err := NewSender(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.CloseIdleConnections)
	return s
}

func (n *internet) Addr() net.Addr { return &net.TCPAddr{} }

func (n *internet) Close() error {
	close(n.accepted)
	return nil
}

func (n *internet) Accept() (net.Conn, error) {
	if conn, ok := <-n.accepted; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (n *internet) query(_ context.Context, _, host string) (ips []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lookups++
	for _, text := range n.names[host] {
		ips = append(ips, netip.MustParseAddr(text))
	}
	if ips == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return ips, nil
}

func (n *internet) connect(ctx context.Context, _, address string) (net.Conn, error) {
	if n.dialling != nil {
		if err := n.dialling(ctx, address); err != nil {
			return nil, &net.OpError{Op: "dial", Err: err}
		}
	}
	client, server := net.Pipe()
	n.accepted <- pipeEnd{server, address}
	return client, nil
}

func refusing(prefixes ...string) func(context.Context, string) error {
	return func(_ context.Context, address string) error {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(address, prefix) }) {
			return syscall.ECONNREFUSED
		}
		return nil
	}
}

func (n *internet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	at := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	n.heard = append(n.heard, time.Since(n.began).String()+" "+r.Host+" at "+at.String())
	n.mu.Unlock()
	if n.handler != nil {
		n.handler(w, r)
	}
}

// wantHeard checks the server's whole log, in which a line is "TIME HOST at ADDRESS".
func (n *internet) wantHeard(t *testing.T, lines ...string) {
	t.Helper()
	if !slices.Equal(n.heard, lines) {
		t.Errorf("the server heard\n%q, want\n%q", n.heard, lines)
	}
}

// permit returns one for a new host with that delay.
func permit(t *testing.T, delay time.Duration) Permit {
	identity, _ := NewIdentity("", "", "")
	return Permit{Identity: identity, Host: pace.NewHost(pace.NewPolicy(delay, 1, 0), stored.Pace{}), Waiting: t.Context()}
}

func do(ctx context.Context, s *Sender, url string, p Permit) (Exchange, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	return s.Do(ctx, Request{Request: request, BodyPolicy: BodyPolicy{Limit: DefaultMaxBytes}}, p)
}

// get tries until the URL is due, under the pace of its address if the internet has a gap for that.
func (n *internet) get(t *testing.T, url string) error {
	p := permit(t, -1)
	p.Address = AddressLine{Gap: n.addresses.Gap, Borrow: n.addresses.Use, Place: new(pace.Place)}
	for {
		_, err := do(t.Context(), n.Sender, url, p)
		if crowded, ok := errors.AsType[*Crowded](err); ok {
			time.Sleep(time.Until(crowded.Retry))
		} else if !errors.Is(err, ErrNotDue) {
			return err
		}
	}
}

func (n *internet) mustGet(t *testing.T, urls ...string) {
	t.Helper()
	for _, url := range urls {
		if err := n.get(t, url); err != nil {
			t.Error(url, err)
		}
	}
}
