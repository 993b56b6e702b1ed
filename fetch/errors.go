package fetch

import (
	"errors"

	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/robots"
)

// The reasons for which a [Gate] fails a request by itself. Test for them with [errors.Is].
var (
	// ErrBlocked matches every [*Refusal].
	ErrBlocked = errors.New("blocked by robots.txt")
	// ErrNoRules means that robots.txt gave no usable answer, so nothing on its origin may be fetched for now.
	ErrNoRules = errors.New("robots.txt could not be read")
	// ErrWaitTooLong means that the host is not due within [Gate.MaxWait].
	ErrWaitTooLong = errors.New("the wait is too long")
	// ErrTooLarge means that a body is beyond [Gate.MaxBytes].
	ErrTooLarge = errors.New("the body is too large")
	// ErrPrivateAddress means that a site led to a loopback, private or link-local address, and the caller never named one in that range.
	ErrPrivateAddress = guard.ErrPrivate
)

// A Refusal is the error for a request that robots.txt forbids. Nothing was sent.
type Refusal struct {
	URL     string
	Verdict robots.Verdict
}

func (r *Refusal) Error() string { return r.URL + " is " + r.Verdict.String() }

// Unwrap returns [ErrBlocked].
func (r *Refusal) Unwrap() error { return ErrBlocked }
