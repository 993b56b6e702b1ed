package crawler

import (
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// An addressLease is an IP address while this process has it: from just before a request until that has left.
// The store keeps its pace between leases, so that holds across restarts and machines.
type addressLease struct {
	lease
	gap  time.Duration
	pace *pace.Address
}

func (c *config) newAddressLease(granted frontier.Lease, deadline time.Time) (*lease, error) {
	var saved stored.Address
	if err := stored.Decode(granted.Host.State, &saved); err != nil {
		return nil, err
	}
	saved.NotBefore = granted.Host.NotBefore
	a := &addressLease{gap: c.addressGap, pace: pace.NewAddress(c.addressGap, saved)}
	a.init(granted, a, deadline)
	return &a.lease, nil
}

// An address whose lease is lost is due one gap later, which is all that a crash must not forget.
func (a *addressLease) hasUrgentState() bool { return false }

func (a *addressLease) state(bool) frontier.Host {
	now := a.pace.State()
	return frontier.Host{Name: a.lent.Name, NotBefore: now.NotBefore, Delay: a.gap, State: stored.Encode(now)}
}

// addressClaimer returns the function with which a host's request claims its address, or nil if addresses have no pace.
// A side request goes to the front of the line, because a page that has had its turn is waiting for it.
func (r *run) addressClaimer(host *hostLease, isSideRequest bool) gate.ClaimFunc {
	if r.addressGap == 0 {
		return nil
	}
	return func(ip netip.Addr, isUrgent bool) (func(bool), error) {
		isAtFront := isUrgent || isSideRequest
		if slot := host.slot(); !isAtFront && slot.Gap == r.addressGap && time.Now().Before(slot.At) {
			return nil, &gate.Crowded{IP: ip, Retry: slot.At}
		}
		address, leave := r.borrowAddress(ip)
		if address == nil {
			// Another process has it.
			return nil, &gate.Crowded{IP: ip, Retry: time.Now().Add(r.addressGap/2 + rand.N(r.addressGap))}
		}
		retry, ok := r.claimFor(host, address, isAtFront)
		if !ok {
			leave()
			return nil, &gate.Crowded{IP: ip, Retry: retry}
		}
		return func(sent bool) {
			address.Release(sent)
			leave()
		}, nil
	}
}

// borrowAddress returns an address's pace, or nil, and the function to call when that is no longer needed.
func (r *run) borrowAddress(ip netip.Addr) (address *pace.Address, leave func()) {
	if r.borrower == nil {
		// With such a store the pace of an address holds within this run.
		return r.addresses.Use(ip)
	}
	l := r.leases.borrow(stored.AddressPrefix + ip.String())
	if l == nil {
		return nil, nil
	}
	return l.subject.(*addressLease).pace, func() { r.leases.leave(l) }
}

// claimFor claims an address from the host's place in its line. A host has one place, however many of its requests overlap.
func (r *run) claimFor(host *hostLease, address *pace.Address, isAtFront bool) (retry time.Time, ok bool) {
	if isAtFront {
		return address.Claim(new(pace.FrontSlot(r.addressGap)))
	}
	host.stateMu.Lock()
	defer host.stateMu.Unlock()
	wasInLine := host.saved.Slot.Gap != 0
	retry, ok = address.Claim(&host.saved.Slot)
	if !ok && !wasInLine {
		r.addressWaits.Add(1)
	}
	return retry, ok
}

func (h *hostLease) slot() stored.Slot {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.saved.Slot
}
