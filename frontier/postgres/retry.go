package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	firstPause, longestPause = 20 * time.Millisecond, time.Second
	// firstPatience is how long a try may take, since a server can vanish without a word.
	// It doubles whenever it runs out, so that a long query gets through.
	firstPatience = 30 * time.Second
)

// persist calls try until it succeeds, fails for good, or ctx ends. It must be safe to call again.
func (s *Store) persist(ctx context.Context, try func(context.Context) error) error {
	logger := cmp.Or(s.Logger, slog.New(slog.DiscardHandler))
	for pause, patience := firstPause, firstPatience; ; pause = min(2*pause, longestPause) {
		tryCtx, cancel := context.WithTimeout(ctx, patience)
		err := try(tryCtx)
		timedOut := tryCtx.Err() != nil
		cancel()
		switch {
		case err == nil:
			if pause != firstPause {
				logger.Warn("the database is back", "state", s.place)
			}
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("the state %s: %w", s.place, ctx.Err())
		case timedOut:
			patience *= 2
		case !passing(err):
			return fmt.Errorf("the state %s: %w", s.place, err)
		}
		if codeOf(err) == readOnly {
			s.pool.Reset() // New connections may lead to the new primary.
		}
		if pause == firstPause {
			logger.Warn("waiting for the database", "state", s.place, "why", err.Error())
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
		}
	}
}

const (
	// readOnly is the code for a write to a server that a failover has made a standby.
	readOnly       = "25006"
	undefinedTable = "42P01"
)

// codeOf returns the SQLSTATE of a server's error, or "".
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// passing reports whether an error can go away with nothing changed on our side.
func passing(err error) bool {
	if code := codeOf(err); code != "" {
		switch code {
		case "40001", "40P01", // a clash with another transaction
			readOnly,
			"53300",                            // too many connections
			"57P01", "57P02", "57P03", "57P05": // the server is stopping or starting, or has ended an idle session
			return true
		}
		return strings.HasPrefix(code, "08") // a broken connection; PgBouncer has 08P01 for every fault behind it
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
