package pace

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/internal/stored"
)

// takeTurn waits for the address as a host does, and returns how often it had to ask.
func takeTurn(a *Address, slot stored.Slot) (asks int) {
	for {
		asks++
		retry, ok := a.Claim(&slot)
		if ok {
			return asks
		}
		time.Sleep(time.Until(retry))
	}
}

func TestHostsTakeTurnsAtAnAddressWithoutPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hosts, rounds = 20, 5
		a := NewAddress(time.Second, stored.Address{})
		var order []int
		var last time.Time
		var all sync.WaitGroup
		for host := range hosts {
			all.Go(func() {
				for range rounds {
					asks := takeTurn(a, stored.Slot{})
					if asks > 2 || time.Since(last) < time.Second {
						t.Errorf("host %d asked %d times, and came %s after the last", host, asks, time.Since(last))
					}
					order, last = append(order, host), time.Now()
					a.Release(true)
					time.Sleep(time.Millisecond)
				}
			})
			synctest.Wait()
		}
		all.Wait()
		if !slices.Equal(order, slices.Repeat(order[:hosts], rounds)) {
			t.Errorf("the order was %v", order)
		}
	})
}

func TestAddress(t *testing.T) {
	for name, c := range map[string]struct {
		before func(a *Address) stored.Slot
		wait   time.Duration
	}{
		"a claim that sent nothing starts no gap": {func(a *Address) stored.Slot {
			takeTurn(a, stored.Slot{})
			a.Release(false)
			return stored.Slot{}
		}, 0},
		"the gap runs from when the request has left": {func(a *Address) stored.Slot {
			takeTurn(a, stored.Slot{})
			time.Sleep(time.Minute)
			a.Release(true)
			return stored.Slot{}
		}, time.Second},
		"the front of the line waits one gap": {func(a *Address) stored.Slot {
			takeTurn(a, stored.Slot{})
			a.Release(true)
			for range 100 {
				a.Claim(&stored.Slot{})
			}
			return FrontSlot(time.Second)
		}, time.Second},
		"a slot from a run with another gap is void": {func(*Address) stored.Slot {
			return stored.Slot{At: time.Now().Add(time.Hour), Gap: time.Minute}
		}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := NewAddress(time.Second, stored.Address{})
			slot := c.before(a)
			began := time.Now()
			takeTurn(NewAddress(time.Second, a.State()), slot)
			if got := time.Since(began); got != c.wait {
				t.Errorf("%s: it waited %s", name, got)
			}
		})
	}
}

func TestATableForgetsOnlyIdleAddresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, first := Addresses{Gap: time.Second}, netip.MustParseAddr("2001:db8::1")
		claim := func(ip netip.Addr) (*Address, bool) {
			address, done := table.Use(ip)
			defer done()
			_, ok := address.Claim(&stored.Slot{})
			return address, ok
		}
		claim(first)
		for ip, i := first.Next(), 0; i < 3*keptAddresses; ip, i = ip.Next(), i+1 {
			address, _ := claim(ip)
			address.Release(true)
			time.Sleep(time.Second)
		}
		if _, ok := claim(first); ok || len(table.known) > keptAddresses {
			t.Errorf("%d are kept, and the one in use was given out: %t", len(table.known), ok)
		}
	})
}

func TestACancelledWaitUsesUpNoRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rate, began := NewRate(1), time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var all sync.WaitGroup
		for range 100 {
			all.Go(func() { _ = rate.Wait(ctx) })
		}
		all.Wait()
		if err := rate.Wait(t.Context()); err != nil || time.Since(began).Round(time.Millisecond) != time.Second {
			t.Errorf("the next started after %s: %v", time.Since(began), err)
		}
	})
}
