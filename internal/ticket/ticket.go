// Package ticket carries what the Gate must know of a request that the crawler makes.
//
// The crawler keeps each host's rules and pace in its store, and hands them over with every request.
// Only code in this module can make a ticket, so no user of the library can hand over false ones.
package ticket

import (
	"context"
	"errors"
	"net/http"

	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/robots"
)

// ErrNotDue is the Gate's answer when no request was sent, and the host should be given back.
var ErrNotDue = errors.New("the host is not due")

// A Ticket is for one request.
type Ticket struct {
	Identity *Identity
	Host     *pace.Host
	// Rules judge the request. They are nil only for a hop of robots.txt itself.
	Rules *robots.Rules
	Guard *guard.Guard
	// Seed is set if the user named the address.
	Seed bool
	// Cookies may be nil.
	Cookies http.CookieJar

	// Waiting ends the wait for the overall rate, but not a request that has started.
	Waiting context.Context
	// Leased, if not nil, is asked just before each send whether the host is still ours.
	Leased func() bool

	// Limit is the size of the largest body. One beyond it is cut if Truncate is set, and otherwise an error.
	Limit    int64
	Truncate bool
	// Body lends the Gate a buffer, and holds the reply's body afterwards.
	Body []byte
}

type contextKey struct{}

// With returns a context that carries the ticket.
func With(ctx context.Context, t *Ticket) context.Context {
	return context.WithValue(ctx, contextKey{}, t)
}

// From returns a context's ticket, or nil.
func From(ctx context.Context) *Ticket {
	t, _ := ctx.Value(contextKey{}).(*Ticket)
	return t
}
