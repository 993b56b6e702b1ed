package collybot

import (
	"context"

	"github.com/gocolly/colly/v2"
)

// WithContexts returns a context that also ends with those that colly.StdlibContext has given the collectors, and has their values.
// A collector may be nil.
func WithContexts(ctx context.Context, collectors []*colly.Collector) (_ context.Context, release func()) {
	joined, cancel := context.WithCancel(ctx)
	releases := []func(){cancel}
	for _, c := range collectors {
		if c == nil || c.Context == nil {
			continue
		}
		if c.Context.Err() != nil {
			cancel()
		}
		stop := context.AfterFunc(c.Context, cancel)
		joined, releases = both{joined, c.Context}, append(releases, func() { stop() })
	}
	return joined, func() {
		for _, release := range releases {
			release()
		}
	}
}

// both is a context that has been arranged to end with another.
type both struct {
	context.Context
	other context.Context
}

func (b both) Value(key any) any {
	if value := b.Context.Value(key); value != nil {
		return value
	}
	return b.other.Value(key)
}

func (b both) Err() error {
	err := b.Context.Err()
	if err != nil && b.other.Err() != nil {
		return b.other.Err()
	}
	return err
}
