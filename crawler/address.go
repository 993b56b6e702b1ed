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
		if isUrgent || isSideRequest {
			return r.claimAddress(ip, new(pace.FrontSlot(r.addressGap)))
		}
		old := host.slot()
		if old.Gap == r.addressGap && time.Now().Before(old.At) {
			return nil, &gate.Crowded{IP: ip, Retry: old.At}
		}
		slot := old
		release, err := r.claimAddress(ip, &slot)
		host.setSlot(slot)
		if old.Gap == 0 && slot.Gap != 0 {
			r.addressWaits.Add(1)
		}
		return release, err
	}
}

func (r *run) claimAddress(ip netip.Addr, slot *stored.Slot) (release func(sent bool), err error) {
	if r.borrower == nil {
		// With such a store the pace of an address holds within this run.
		address, retry := r.addresses.Claim(ip, slot)
		if address == nil {
			return nil, &gate.Crowded{IP: ip, Retry: retry}
		}
		return address.Release, nil
	}
	l := r.leases.borrow(stored.AddressPrefix + ip.String())
	if l == nil {
		// Another process has it.
		return nil, &gate.Crowded{IP: ip, Retry: time.Now().Add(r.addressGap/2 + rand.N(r.addressGap))}
	}
	address := l.subject.(*addressLease).pace
	retry, ok := address.Claim(slot)
	if !ok {
		r.leases.leave(l)
		return nil, &gate.Crowded{IP: ip, Retry: retry}
	}
	return func(sent bool) {
		address.Release(sent)
		r.leases.leave(l)
	}, nil
}

func (h *hostLease) slot() stored.Slot {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.saved.Slot
}

func (h *hostLease) setSlot(slot stored.Slot) {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	h.saved.Slot = slot
}
