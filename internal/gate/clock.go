package gate

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// A clock times one request and ends it when its time is up. Our own waits do not count.
type clock struct {
	began   time.Time
	timeout time.Duration
	timer   *time.Timer
	cancel  context.CancelCauseFunc
	paused  atomic.Int64
}

func startClock(ctx context.Context, timeout time.Duration) (context.Context, *clock) {
	c := &clock{began: time.Now(), timeout: timeout}
	ctx, c.cancel = context.WithCancelCause(ctx)
	c.timer = time.AfterFunc(timeout, func() {
		c.cancel(fmt.Errorf("no whole reply came within %s: %w", timeout, context.DeadlineExceeded))
	})
	return ctx, c
}

func (c *clock) elapsed() time.Duration { return time.Since(c.began) - time.Duration(c.paused.Load()) }

// pause stops the clock during a wait of our own.
func (c *clock) pause(wait func() error) error {
	c.timer.Stop()
	began := time.Now()
	err := wait()
	c.paused.Add(int64(time.Since(began)))
	c.timer.Reset(c.timeout - c.elapsed())
	return err
}

// Write gives the request its whole timeout again, for a download that is making progress.
func (c *clock) Write(p []byte) (int, error) {
	c.timer.Reset(c.timeout)
	return len(p), nil
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}
