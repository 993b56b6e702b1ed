package gate

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
)

// maxHold is how long a request may keep its address from other hosts while it connects.
const maxHold = time.Second

// An AddressLine is a request's way to the address that will be dialled. With no Gap, addresses have no pace.
type AddressLine struct {
	Gap time.Duration
	// Borrow returns an address's pace and the function that gives it back, or nil if another process has it.
	Borrow func(netip.Addr) (address *pace.Address, giveBack func())
	// Place is the host's. If it is nil, the request goes to the front, as one must that a page with its own turn is waiting for.
	Place *pace.Place
	// Joined, if not nil, is called when the host has to join the line.
	Joined func()
}

// claim takes an address for one request, or fails with [*Crowded]. Its release says whether anything may have reached the server.
func (l AddressLine) claim(ip netip.Addr) (release func(sent bool), err error) {
	if l.Place == nil {
		l.Place = pace.NewPlace(pace.FrontSlot(l.Gap))
	}
	if slot := l.Place.Slot(); slot.Gap == l.Gap && time.Now().Before(slot.At) {
		return nil, &Crowded{IP: ip, Retry: slot.At}
	}
	address, giveBack := l.Borrow(ip)
	if address == nil {
		return nil, &Crowded{IP: ip, Retry: time.Now().Add(l.Gap/2 + rand.N(l.Gap))}
	}
	retry, ok, hasJoined := l.Place.Claim(address)
	if hasJoined && l.Joined != nil {
		l.Joined()
	}
	if !ok {
		giveBack()
		return nil, &Crowded{IP: ip, Retry: retry}
	}
	return func(sent bool) {
		address.Release(sent)
		giveBack()
	}, nil
}

// An addressHold is a request's claim on its address, which lasts until the request has left.
// A nil one stands for an address that has no pace.
type addressHold struct {
	ip netip.Addr
	// front is the line, as one sees it who has had their turn.
	front AddressLine

	mu sync.Mutex
	// giveBack is nil while the address is not held.
	giveBack func(sent bool)
	lapse    *time.Timer
}

func holdAddress(ip netip.Addr, line AddressLine) (*addressHold, error) {
	if line.Gap == 0 || !ip.IsValid() {
		return nil, nil
	}
	giveBack, err := line.claim(ip)
	line.Place = nil
	return &addressHold{ip: ip, front: line, giveBack: giveBack}, err
}

// limit has the hold end by itself, so that a host which is slow to connect does not stop its neighbours.
// It reports whether the address is still held.
func (h *addressHold) limit() bool {
	if h == nil {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.giveBack == nil:
		return false
	case h.lapse == nil:
		h.lapse = time.AfterFunc(maxHold, func() { h.release(true) })
	default:
		h.lapse.Reset(maxHold)
	}
	return true
}

// regain waits until the address is held again, for a request that has had its turn and has not left.
func (h *addressHold) regain(ctx context.Context) error {
	for !h.limit() {
		giveBack, err := h.front.claim(h.ip)
		if crowded, ok := errors.AsType[*Crowded](err); ok {
			err = pace.Sleep(ctx, time.Until(crowded.Retry))
		}
		if err != nil {
			return err
		}
		h.mu.Lock()
		h.giveBack = giveBack
		h.mu.Unlock()
	}
	return nil
}

func (h *addressHold) release(sent bool) {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lapse != nil {
		h.lapse.Stop()
	}
	if h.giveBack != nil {
		h.giveBack(sent)
		h.giveBack = nil
	}
}
