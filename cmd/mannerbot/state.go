package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/frontier/states"
)

// stateFlags name a crawl's state.
type stateFlags struct {
	name, job string
	// private is set for a crawl with credentials.
	private bool
}

func (f *stateFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.name, "state", "", usage)
	cmd.Flags().StringVar(&f.job, "job", "", "`name` of the crawl in a PostgreSQL state that holds several (default \"default\")")
}

func (f *stateFlags) open(ctx context.Context) (*states.State, error) {
	return explainState(states.Open(ctx, f.name, states.Options{Job: f.job, Private: f.private}))
}

func (f *stateFlags) read(ctx context.Context) (*states.State, error) {
	if f.name == "" {
		return nil, errors.New("name the crawl's state with --state")
	}
	return explainState(states.OpenReadOnly(ctx, f.name, states.Options{Job: f.job}))
}

// explainState adds the flag that mends an error.
func explainState(opened *states.State, err error) (*states.State, error) {
	switch {
	case errors.Is(err, states.ErrBadName):
		return nil, fmt.Errorf("--state: %w", err)
	case errors.Is(err, states.ErrJobInFile):
		return nil, fmt.Errorf("%w: drop --job, or give --state a postgres:// URL", err)
	case errors.Is(err, states.ErrNoTemporary):
		return nil, fmt.Errorf("%w: name one with --state", err)
	}
	return opened, err
}

func (f *stateFlags) isMissing() bool { return f.job == "" && states.IsMissing(f.name) }
