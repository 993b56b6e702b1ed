package gate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
)

// A Postponement is an error that only means "not before then".
type Postponement interface {
	error
	RetryAt() time.Time
}

// IsWait reports whether an error only means "not now", and so says nothing about the site.
func IsWait(err error) bool {
	_, isPostponed := errors.AsType[Postponement](err)
	return isPostponed || errors.Is(err, ErrNotDue) || errors.Is(err, ErrMachine)
}

// WhenDue calls try, and again after each wait that it meets: a [Postponement], or the host's pace after [ErrNotDue].
// It is for a caller that waits for the reply. A wait beyond the host's longest is [pace.ErrWaitTooLong].
func WhenDue(ctx context.Context, host *pace.Host, try func() error) error {
	for {
		err := try()
		switch later, isPostponed := errors.AsType[Postponement](err); {
		case isPostponed && time.Until(later.RetryAt()) > host.MaxWait():
			return fmt.Errorf("%w: %s", pace.ErrWaitTooLong, later.Error())
		case isPostponed:
			err = pace.Sleep(ctx, time.Until(later.RetryAt()))
		case errors.Is(err, ErrNotDue):
			err = host.Wait(ctx)
		default:
			return err
		}
		if err != nil {
			return err
		}
	}
}

// InTurn is [WhenDue] for a request, after those that came to the host before it. Its [Permit.Started] lets the next one up.
func InTurn(ctx context.Context, host *pace.Host, send func(started func()) error) error {
	if err := host.Line.Acquire(ctx); err != nil {
		return err
	}
	leave := sync.OnceFunc(host.Line.Release)
	defer leave()
	return WhenDue(ctx, host, func() error { return send(leave) })
}
