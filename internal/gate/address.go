package gate

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
)

// maxHold is how long a request may keep its address from other hosts while it connects.
const maxHold = time.Second

// A ClaimFunc takes an address for one request, or fails with [*Crowded]. An urgent claim goes to the front of the line.
// Its release says whether anything may have reached the server.
type ClaimFunc func(ip netip.Addr, isUrgent bool) (release func(sent bool), err error)

// An addressHold is a request's claim on its address, which lasts until the request has left.
// A nil one stands for an address that has no pace.
type addressHold struct {
	ip    netip.Addr
	claim ClaimFunc

	mu sync.Mutex
	// giveBack is nil while the address is not held.
	giveBack func(sent bool)
	lapse    *time.Timer
}

func holdAddress(ip netip.Addr, claim ClaimFunc) (*addressHold, error) {
	if claim == nil || !ip.IsValid() {
		return nil, nil
	}
	giveBack, err := claim(ip, false)
	return &addressHold{ip: ip, claim: claim, giveBack: giveBack}, err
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
		giveBack, err := h.claim(h.ip, true)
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
