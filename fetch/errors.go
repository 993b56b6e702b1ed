package fetch

import (
	"errors"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/robots"
)

// The reasons for which a [Gate] fails a request by itself. Test for them with [errors.Is].
var (
	// ErrBlocked matches every [*Refusal].
	ErrBlocked = gate.ErrBlocked
	// ErrNoRules means that robots.txt gave no usable answer, so nothing on its origin may be fetched for now.
	ErrNoRules = errors.New("robots.txt could not be read")
	// ErrWaitTooLong means that the host is not due within [Gate.MaxWait].
	ErrWaitTooLong = pace.ErrWaitTooLong
	// ErrTooLarge means that a body is beyond [Gate.MaxBytes].
	ErrTooLarge = gate.ErrTooLarge
	// ErrPrivateAddress means that a site led to a loopback, private or link-local address,
	// and the caller never named one in that range.
	ErrPrivateAddress = guard.ErrPrivate
)

// A Refusal is the error for a request that robots.txt forbids. Nothing was sent.
type Refusal struct {
	URL     string
	Verdict robots.Verdict
}

func (r *Refusal) Error() string { return (*gate.Refusal)(r).Error() }

// Unwrap returns [ErrBlocked].
func (r *Refusal) Unwrap() error { return ErrBlocked }

// exported gives a refusal the type that callers know.
func exported(err error) error {
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return (*Refusal)(refusal)
	}
	return err
}
