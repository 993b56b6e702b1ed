// Package guard keeps a site from steering a crawler to addresses that only the crawler's machine can reach.
package guard

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
)

// ErrPrivate is the error for an address in a range that no seed is in.
var ErrPrivate = errors.New("a site may lead to such an address only if a seed is in the same range")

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
	carrierNAT  = netip.MustParsePrefix("100.64.0.0/10")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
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
	case address.IsPrivate() || carrierNAT.Contains(address):
		return private
	case address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast():
		return linkLocal
	}
	return 0
}

// A Guard knows the ranges that seeds are in. The zero value permits public addresses only.
// It is safe for concurrent use.
type Guard struct{ permitted atomic.Uint32 }

// Permit opens ranges.
func (g *Guard) Permit(ranges Ranges) { g.permitted.Or(uint32(ranges)) }

// Permitted returns the open ranges.
func (g *Guard) Permitted() Ranges { return Ranges(g.permitted.Load()) }

// Check judges a host name or an address. That of a seed always passes, and opens its range.
func (g *Guard) Check(host string, seed bool) error {
	r := RangeOf(host)
	if r&^g.Permitted() == 0 {
		return nil
	}
	if seed {
		g.Permit(r)
		return nil
	}
	return fmt.Errorf("%s is a %s address: %w", host, names[r], ErrPrivate)
}
