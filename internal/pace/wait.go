package pace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/mannerbot/mannerbot/internal/stored"
)

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ErrWaitTooLong is the error for a host that is not due within the policy's longest wait.
var ErrWaitTooLong = errors.New("the wait is too long")

// A WaitError says when such a host is due. It matches [ErrWaitTooLong].
type WaitError struct {
	Until time.Time
	why   string
	limit time.Duration
}

func (e *WaitError) Error() string {
	return fmt.Sprintf("%v: %s, and the limit is %s", ErrWaitTooLong, e.why, e.limit)
}

// Unwrap returns [ErrWaitTooLong].
func (e *WaitError) Unwrap() error { return ErrWaitTooLong }

// TooLong returns a [*WaitError] if the host is not due within the policy's longest wait, or else nil.
func (h *Host) TooLong() error {
	if state := h.State(); time.Until(state.NotBefore) > h.policy.MaxWait {
		return &WaitError{state.NotBefore, Why(state), h.policy.MaxWait}
	}
	return nil
}

// Wait sleeps until the host is due. Another request may still take it first.
func (h *Host) Wait(ctx context.Context) error {
	for ctx.Err() == nil {
		state, ended := h.watch()
		wait := time.Until(state.NotBefore)
		switch {
		case wait > h.policy.MaxWait:
			return &WaitError{state.NotBefore, Why(state), h.policy.MaxWait}
		case wait > 0:
			_ = Sleep(ctx, wait)
		case h.Due():
			return nil
		case h.State() == state:
			// The time has come, so it is a request under way that holds this one back.
			select {
			case <-ended:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

// watch returns the pace, and a channel that is closed when the next request ends.
func (h *Host) watch() (stored.Pace, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ended == nil {
		h.ended = make(chan struct{})
	}
	return h.state, h.ended
}

// A Lock is a mutex whose wait a context can end. It serves in the order of arrival.
type Lock chan struct{}

// NewLock returns an open lock.
func NewLock() Lock { return make(Lock, 1) }

// Acquire waits for the lock.
func (l Lock) Acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release opens the lock.
func (l Lock) Release() { <-l }

// A Rate caps the requests a second. A nil Rate is no cap.
type Rate struct {
	limiter *rate.Limiter
	// Only the first in line holds a reservation, because a limiter can take back only its latest.
	line Lock
}

// NewRate returns nil for a rate of zero.
func NewRate(perSecond float64) *Rate {
	if perSecond <= 0 {
		return nil
	}
	return &Rate{rate.NewLimiter(rate.Limit(perSecond), 1), NewLock()}
}

// Wait returns when a request may start. A wait that is cancelled uses up nothing.
func (r *Rate) Wait(ctx context.Context) error {
	if r == nil {
		return nil
	}
	if err := r.line.Acquire(ctx); err != nil {
		return err
	}
	defer r.line.Release()
	reservation := r.limiter.Reserve()
	err := Sleep(ctx, reservation.Delay())
	if err != nil {
		reservation.Cancel()
	}
	return err
}
