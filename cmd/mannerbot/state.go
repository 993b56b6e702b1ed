package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

// keywordSettings matches psql's other way to name a database, as in "host=db.example dbname=crawls".
var keywordSettings = regexp.MustCompile(`^\s*(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=`)

// stateFlags name a crawl's state.
type stateFlags struct{ name, job string }

func (f *stateFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.name, "state", "", usage)
	cmd.Flags().StringVar(&f.job, "job", "", "`name` of the crawl in a PostgreSQL state that holds several (default \"default\")")
}

// A state is an open store.
type state struct {
	frontier.Store
	close   func() error
	holders func(context.Context) ([]string, error)
	// file is the state's file, if it has one. created is set if this command made it.
	file    string
	created bool
	// temporary is set if the user named no state. Close then removes it, unless keep is set.
	temporary, keep bool
}

// open opens the state for a crawl. Without --state that is a temporary file, so that memory stays bounded.
func (f *stateFlags) open(ctx context.Context) (*state, error) {
	if !f.isFile() {
		return f.openDatabase(ctx, postgres.Open)
	}
	s := &state{file: f.name, temporary: f.name == ""}
	if s.temporary {
		folder, err := os.MkdirTemp("", "mannerbot-")
		if err != nil {
			return nil, fmt.Errorf("cannot make a temporary state, so name one with --state: %w", err)
		}
		s.file = filepath.Join(folder, "state.db")
	}
	_, err := os.Stat(s.file)
	s.created = errors.Is(err, fs.ErrNotExist)
	store, err := sqlite.Open(s.file)
	if err != nil {
		return nil, err
	}
	s.Store, s.close, s.holders = store, store.Close, store.Holders
	return s, nil
}

// read opens an existing state for reading, even while a crawl is using it.
func (f *stateFlags) read(ctx context.Context) (*state, error) {
	if f.name == "" {
		return nil, errors.New("name the crawl's state with --state")
	}
	if !f.isFile() {
		return f.openDatabase(ctx, postgres.OpenReadOnly)
	}
	store, err := sqlite.OpenReadOnly(f.name)
	if err != nil {
		return nil, err
	}
	return &state{Store: store, close: store.Close, holders: store.Holders, file: f.name}, nil
}

// isMissing reports whether --state names a file that does not exist.
func (f *stateFlags) isMissing() bool {
	_, err := os.Stat(f.name)
	return f.name != "" && f.isFile() && errors.Is(err, fs.ErrNotExist)
}

// isFile is false for anything that is meant for a database, so that a mistyped URL's password cannot become a file's name.
func (f *stateFlags) isFile() bool {
	name := strings.ToLower(f.name)
	return f.job == "" && !strings.Contains(name, "://") && !strings.Contains(name, "password=") && !keywordSettings.MatchString(name) &&
		!strings.HasPrefix(name, "postgres:") && !strings.HasPrefix(name, "postgresql:")
}

type databaseOpener func(ctx context.Context, url, job string) (*postgres.Store, error)

func (f *stateFlags) openDatabase(ctx context.Context, open databaseOpener) (*state, error) {
	scheme, rest, isURL := strings.Cut(f.name, "://")
	scheme = strings.ToLower(scheme)
	switch {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
	case f.job != "":
		return nil, errors.New("a state file holds one crawl: drop --job, or give --state a postgres:// URL")
	default:
		return nil, errors.New("--state takes a file, or a URL such as postgres://USER@HOST/DATABASE")
	}
	store, err := open(ctx, "postgres://"+rest, cmp.Or(f.job, "default"))
	if err != nil {
		return nil, err
	}
	return &state{Store: store, close: store.Close, holders: store.Holders}, nil
}

// logTo has a database's absence logged.
func (s *state) logTo(logger *slog.Logger) {
	if store, ok := s.Store.(*postgres.Store); ok {
		store.Logger = logger
	}
}

func (s *state) Close() error {
	err := s.close()
	if s.temporary && !s.keep {
		return os.RemoveAll(filepath.Dir(s.file))
	}
	return err
}

// abandon leaves no new state behind when a crawl did not start.
func (s *state) abandon() {
	if s.created {
		closeStore := s.close
		s.close = func() error { return errors.Join(closeStore(), os.Remove(s.file)) }
	}
}
