package schedule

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

func (s *Scheduler) newAddressLease(granted frontier.Lease, deadline time.Time) (*lease, error) {
	var saved stored.Address
	if err := stored.Decode(granted.Host.State, &saved); err != nil {
		return nil, err
	}
	saved.NotBefore = granted.Host.NotBefore
	a := &addressLease{gap: s.AddressGap, pace: pace.NewAddress(s.AddressGap, saved)}
	a.init(granted, a, deadline)
	return &a.lease, nil
}

// An address whose lease is lost is due one gap later, which is all that a crash must not forget.
func (a *addressLease) hasUrgentState() bool { return false }

func (a *addressLease) notBefore() time.Time { return a.pace.State().NotBefore }

func (a *addressLease) state(bool) frontier.Host {
	now := a.pace.State()
	return frontier.Host{Name: a.lent.Name, NotBefore: now.NotBefore, Delay: a.gap, State: stored.Encode(now)}
}

// AddressClaimer returns the function with which a request claims its address, or nil if addresses have no pace.
// A borrower's request goes to the front of the line, because a page that has had its turn is waiting for it.
func (h *Host) AddressClaimer(isBorrower bool) gate.ClaimFunc {
	gap, leases := h.scheduler.AddressGap, h.scheduler.leases
	if gap == 0 {
		return nil
	}
	return func(ip netip.Addr, isUrgent bool) (func(bool), error) {
		isAtFront := isUrgent || isBorrower
		if slot := h.slot(); !isAtFront && slot.Gap == gap && time.Now().Before(slot.At) {
			return nil, &gate.Crowded{IP: ip, Retry: slot.At}
		}
		l := leases.borrow(stored.AddressPrefix + ip.String())
		if l == nil {
			// Another process has it.
			return nil, &gate.Crowded{IP: ip, Retry: time.Now().Add(gap/2 + rand.N(gap))}
		}
		address := l.subject.(*addressLease).pace
		retry, ok := h.claim(address, isAtFront)
		if !ok {
			leases.leave(l)
			return nil, &gate.Crowded{IP: ip, Retry: retry}
		}
		return func(sent bool) {
			address.Release(sent)
			leases.leave(l)
		}, nil
	}
}

// claim claims an address from the host's place in its line. A host has one place, however many of its requests overlap.
func (h *Host) claim(address *pace.Address, isAtFront bool) (retry time.Time, ok bool) {
	if isAtFront {
		return address.Claim(new(pace.FrontSlot(h.scheduler.AddressGap)))
	}
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	wasInLine := h.saved.Slot.Gap != 0
	retry, ok = address.Claim(&h.saved.Slot)
	if !ok && !wasInLine {
		h.scheduler.note(func(a *Activity) { a.AddressWaits++ })
	}
	return retry, ok
}

func (h *Host) slot() stored.Slot {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.saved.Slot
}
