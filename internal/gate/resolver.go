package gate

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	keptNames = 1 << 15
	// nameLife is how long an answer is used. Go's resolver does not give a record's own.
	nameLife = 5 * time.Minute
)

// A resolver gives each name one address at a time, so that the address which is judged and paced is the one that is dialled.
// A name keeps its address until that fails or leaves the name's records. It is safe for concurrent use.
type resolver struct {
	given   map[string]netip.Addr
	timeout time.Duration
	query   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	tryFile func() error
	// moved is called when a name has lost an address to which it may have connections.
	moved func()

	mu    sync.Mutex
	names *simplelru.LRU[string, *answer]
}

type answer struct {
	// ips starts with the one in use. failures counts those that could not be dialled in a row.
	ips      []netip.Addr
	failures int
	// isConnected is set once the address in use has taken a connection.
	isConnected bool
	expires     time.Time
}

// newResolver takes the addresses that the user has given, by "host:port".
func newResolver(given map[string]netip.Addr, timeout time.Duration, moved func()) (*resolver, error) {
	r := &resolver{given: map[string]netip.Addr{}, timeout: timeout, query: net.DefaultResolver.LookupNetIP, tryFile: tryFile, moved: moved}
	r.names, _ = simplelru.NewLRU[string, *answer](keptNames, nil) // The only error is for a size below one.
	for name, ip := range given {
		_, port, _ := net.SplitHostPort(name)
		number, _ := strconv.ParseUint(port, 10, 16)
		u, err := weburl.Parse("http://" + name)
		if err != nil || number == 0 || strings.Contains(name, "*") || !ip.IsValid() {
			return nil, fmt.Errorf("cannot resolve %q to %s: give a host with its port, such as example.com:443, and an IP address",
				name, ip)
		}
		r.given[fmt.Sprint(u.Host(), ":", number)] = ip.Unmap()
	}
	return r, nil
}

// fixed returns the address that needs no lookup, if there is one: the one that the user gave, or the host itself.
func (r *resolver) fixed(host, port string) (ip netip.Addr, isGiven bool) {
	if len(r.given) > 0 {
		ip, isGiven = r.given[net.JoinHostPort(host, port)]
	}
	if !isGiven {
		ip, _ = netip.ParseAddr(host)
	}
	return ip.Unmap(), isGiven
}

// current returns a name's address, and whether there is another to try if that one fails.
func (r *resolver) current(ctx context.Context, host string) (ip netip.Addr, hasOther bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, _ := r.names.Get(host)
	if known == nil || time.Now().After(known.expires) {
		r.mu.Unlock()
		ips, err := r.lookUp(ctx, host)
		r.mu.Lock()
		if err != nil {
			return ip, false, err
		}
		known = r.renew(host, known, ips)
	}
	return known.ips[0], known.failures+1 < len(known.ips), nil
}

func (r *resolver) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	ips, err := r.query(ctx, "ip", host)
	if err == nil {
		return ips, nil
	}
	// A lookup's error does not keep its cause, so the machine is asked whether it is to blame.
	if shortage := r.tryFile(); fault.IsShortage(shortage) {
		return nil, fmt.Errorf("%w: %w", ErrMachine, shortage)
	}
	return nil, err
}

func tryFile() error {
	file, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	return file.Close()
}

// renew stores a fresh answer, which keeps the old one's address if it still has it.
func (r *resolver) renew(host string, old *answer, ips []netip.Addr) *answer {
	fresh := &answer{expires: time.Now().Add(nameLife)}
	for _, ip := range ips {
		fresh.ips = append(fresh.ips, ip.Unmap())
	}
	if old != nil {
		if i := slices.Index(fresh.ips, old.ips[0]); i >= 0 {
			fresh.ips[0], fresh.ips[i] = fresh.ips[i], fresh.ips[0]
			fresh.isConnected = old.isConnected
		} else if old.isConnected {
			r.moved()
		}
	}
	r.names.Add(host, fresh)
	return fresh
}

// dialled takes the outcome of a connection. After a failure the name's next address is in use.
func (r *resolver) dialled(host string, ip netip.Addr, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, _ := r.names.Peek(host)
	switch {
	case known == nil || known.ips[0] != ip:
	case ok:
		known.failures, known.isConnected = 0, true
	case len(known.ips) > 1:
		if known.isConnected {
			r.moved()
		}
		known.isConnected = false
		known.ips = append(known.ips[1:], ip)
		known.failures = (known.failures + 1) % len(known.ips)
	}
}
