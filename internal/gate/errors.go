package gate

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/robots"
)

var (
	// ErrBlocked matches every [*Refusal].
	ErrBlocked = errors.New("blocked by robots.txt")
	// ErrTooLarge means that a body is beyond its limit.
	ErrTooLarge = errors.New("the body is too large")
	// ErrNotDue means that nothing was sent, and that a later try may go through.
	ErrNotDue = errors.New("the host is not due")
	// ErrMachine means that nothing was sent because this machine lacks something. It is no fault of the site.
	ErrMachine = errors.New("this machine cannot open another connection")

	errOtherAddress = fmt.Errorf("%w: its next address will be tried", ErrNotDue)
)

// A Refusal is the error for a request that robots.txt forbids.
type Refusal struct {
	URL     string
	Verdict robots.Verdict
}

func (r *Refusal) Error() string { return r.URL + " is " + r.Verdict.String() }

// Unwrap returns [ErrBlocked].
func (r *Refusal) Unwrap() error { return ErrBlocked }

// Crowded is the error for a request whose address is not due. It matches [ErrNotDue].
type Crowded struct {
	IP    netip.Addr
	Retry time.Time
}

func (c *Crowded) Error() string { return "the address " + c.IP.String() + " is not due" }

// RetryAt implements [Postponement].
func (c *Crowded) RetryAt() time.Time { return c.Retry }

// Unwrap returns [ErrNotDue].
func (c *Crowded) Unwrap() error { return ErrNotDue }

// blameMachine makes an error match ErrMachine if a connection failed for want of something on our side.
func blameMachine(err error) error {
	if fault.IsDial(err) && fault.IsShortage(err) {
		return fmt.Errorf("%w: %w", ErrMachine, err)
	}
	return err
}
