package budget

import "context"

// A body of unknown length grows in steps: to Small, to Medium, and to its limit.
const (
	// Small is the size that needs no loan, so that ordinary pages never wait for large ones.
	Small  = 256 << 10
	Medium = 2 << 20

	mediumPool, largePool = 32 << 20, 32 << 20
)

// Bodies is the budget for replies in flight.
// Each step has a pool of its own, so one who waits for a step never holds up those who have reached it.
type Bodies struct{ medium, large *Pool }

// NewBodies returns a budget with nothing lent.
func NewBodies() *Bodies { return &Bodies{NewPool(mediumPool), NewPool(largePool)} }

// A Share is one body's part of a budget. One without a Budget never waits.
type Share struct {
	Budget *Bodies
	Loan
}

// Grow waits until the body may have a size. It is called once for each step at most.
func (s *Share) Grow(ctx context.Context, size int64) error {
	if s.Budget == nil || size <= Small {
		return nil
	}
	pool := s.Budget.large
	if size <= Medium {
		pool = s.Budget.medium
	}
	loan, err := pool.Take(ctx, size)
	if err != nil {
		return err
	}
	s.Release()
	s.Loan = loan
	return nil
}
