package gate

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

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

// Unwrap returns [ErrNotDue].
func (c *Crowded) Unwrap() error { return ErrNotDue }

var shortages = []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.ENOMEM}

// blameMachine makes an error match ErrMachine if it is one of ours, met before anything was sent.
func blameMachine(err error) error {
	if err == nil {
		return nil
	}
	var cause error
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		cause = lookup
	} else if dial, ok := errors.AsType[*net.OpError](err); ok && (dial.Op == "dial" || dial.Op == "proxyconnect") {
		cause = dial
	} else {
		return err
	}
	// The resolver keeps only the text of its cause.
	if slices.ContainsFunc(shortages, func(shortage error) bool { return strings.Contains(cause.Error(), shortage.Error()) }) {
		return fmt.Errorf("%w: %w", ErrMachine, cause)
	}
	return err
}
