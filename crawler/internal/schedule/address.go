package schedule

import (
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

// AddressLine returns a request's way to the host's address.
// A borrower's request goes to the front of the line, because a page that has had its turn is waiting for it.
func (h *Host) AddressLine(isBorrower bool) gate.AddressLine {
	s := h.scheduler
	if s.AddressGap == 0 {
		return gate.AddressLine{}
	}
	line := gate.AddressLine{Gap: s.AddressGap, Borrow: s.borrowAddress}
	if !isBorrower {
		line.Place, line.Joined = h.place, func() { s.note(func(a *Activity) { a.AddressWaits++ }) }
	}
	return line
}

func (s *Scheduler) borrowAddress(ip netip.Addr) (address *pace.Address, giveBack func()) {
	l := s.leases.borrow(stored.AddressPrefix + ip.String())
	if l == nil {
		return nil, nil
	}
	return l.subject.(*addressLease).pace, func() { s.leases.leave(l) }
}
