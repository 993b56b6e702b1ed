package fetch

import (
	"errors"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// The reasons for which a [Gate] fails a request by itself. Test for them with [errors.Is].
var (
	// ErrBlocked matches every [*Refusal].
	ErrBlocked = gate.ErrBlocked
	// ErrNoRules means that robots.txt gave no usable answer, so nothing on its origin may be fetched for now.
	ErrNoRules = errors.New("robots.txt could not be read")
	// ErrNoLicense means that a licence which robots.txt names gave no usable answer, so the uses that it permits are unknown.
	ErrNoLicense = errors.New("the site's licence could not be read")
	// ErrWaitTooLong means that the host is not due within [Gate.MaxWait].
	ErrWaitTooLong = pace.ErrWaitTooLong
	// ErrTooLarge means that a body is beyond [Gate.MaxBytes].
	ErrTooLarge = gate.ErrTooLarge
	// ErrPrivateAddress means that a site led to a loopback, private or link-local address,
	// and the caller never named one in that range. See also [Gate.PublicOnly].
	ErrPrivateAddress = guard.ErrPrivate
)

// A Refusal is the error for a request that robots.txt forbids. Nothing was sent.
// Its URL is the one that was judged, and its Verdict, a [github.com/mannerbot/mannerbot/robots.Verdict], says why.
type Refusal = gate.Refusal
