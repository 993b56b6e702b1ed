// Package guard keeps a site from steering a crawler to addresses that only the crawler's machine can reach.
package guard

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
)

// ErrPrivate matches every [*PrivateError].
var ErrPrivate = errors.New("the address is not a public one")

// A PrivateError is the error for an address in a range that is not open.
type PrivateError struct {
	Host  string
	Range Ranges
	// PublicOnly is set if no seed could have opened the range.
	PublicOnly bool
}

func (e *PrivateError) Error() string {
	rule := "a site may lead to such an address only if a seed is in the same range"
	if e.PublicOnly {
		rule = "only public addresses, and those that were allowed, may be requested"
	}
	return fmt.Sprintf("%s is a %s address: %s", e.Host, names[e.Range], rule)
}

// Unwrap returns [ErrPrivate].
func (e *PrivateError) Unwrap() error { return ErrPrivate }

// Ranges is a set of address ranges. Its bits are stored in crawl states.
type Ranges uint32

const (
	loopback Ranges = 1 << iota
	private
	linkLocal
)

var (
	names = map[Ranges]string{loopback: "loopback", private: "private", linkLocal: "link-local"}

	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
	// alsoPrivate are carriers' NAT, the IETF's own block, a network's own NAT64 and IPv6's former site-local range.
	alsoPrivate = []netip.Prefix{
		netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("fec0::/10"),
	}
)

// RangeOf returns the range of an address or of a name that says where it leads. It is zero for a public one.
func RangeOf(host string) Ranges {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return loopback
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	if err != nil {
		return 0
	}
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case address.IsLoopback() || address.IsUnspecified() || thisNetwork.Contains(address):
		return loopback
	case address.IsPrivate() || slices.ContainsFunc(alsoPrivate, func(p netip.Prefix) bool { return p.Contains(address) }):
		return private
	case address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast():
		return linkLocal
	}
	return 0
}

// IsLoopback reports whether an address or a name leads to this machine.
func IsLoopback(host string) bool { return RangeOf(host) == loopback }

// A Guard knows the ranges that seeds are in. The zero value permits public addresses only.
// It is safe for concurrent use.
type Guard struct {
	// PublicOnly keeps seeds from opening their ranges. The addresses in Allowed pass all the same.
	PublicOnly bool
	Allowed    []netip.Prefix

	permitted atomic.Uint32
}

// Permit opens ranges.
func (g *Guard) Permit(ranges Ranges) { g.permitted.Or(uint32(ranges)) }

// Permitted returns the open ranges.
func (g *Guard) Permitted() Ranges { return Ranges(g.permitted.Load()) }

// Check judges a host name or an address. That of a seed opens its range.
func (g *Guard) Check(host string, seed bool) error {
	r := RangeOf(host)
	if r&^g.Permitted() == 0 || g.allows(host) {
		return nil
	}
	if seed && !g.PublicOnly {
		g.Permit(r)
		return nil
	}
	return &PrivateError{host, r, g.PublicOnly}
}

// allows takes a name such as localhost for either address that it may have. The one that is dialled is judged again.
func (g *Guard) allows(host string) bool {
	addresses := []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		addresses = []netip.Addr{address.Unmap().WithZone("")}
	}
	return slices.ContainsFunc(g.Allowed, func(prefix netip.Prefix) bool { return slices.ContainsFunc(addresses, prefix.Contains) })
}
