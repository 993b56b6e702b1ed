// Package postgres keeps a crawl's state in PostgreSQL, where any number of processes can share it.
//
// All times are kept by the database's clock, so the processes' clocks need not agree. A time that has passed through
// the store may come back later by the length of the trips, but never sooner.
//
// Once a store is open, its calls wait for a database that is away until their context ends.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	maxJobBytes  = 200
	closeTimeout = time.Second
)

var errReadOnly = errors.New("the state is open for reading only")

// A Store is a [frontier.Store] for one job in a database.
type Store struct {
	// Logger hears when the database goes away and comes back. Nil means no log. Set it before the first call.
	Logger *slog.Logger

	pool *pgxpool.Pool
	// place names the database for people, without the password.
	place string
	job   int32
	// process is this store's row in the table of that name, or zero if it is read-only.
	process int64
	// committing has an element during a commit, and guards serial, which counts them.
	committing chan struct{}
	serial     int64
}

// Open opens a job for a crawl, and makes the job and the schema "mannerbot" if they are absent.
// It migrates an older format, with all the jobs of the database.
// The URL is one that psql would take, and the PG* variables and ~/.pgpass fill in what it leaves out.
// It may lead to a pooler in transaction mode.
// A database that cannot be reached is an error at once. No error holds the password.
func Open(ctx context.Context, url, job string) (*Store, error) {
	return open(ctx, url, job, true)
}

// OpenReadOnly opens an existing job for reading, even while a fleet is writing it. It writes nothing,
// and reads an older format as it is.
func OpenReadOnly(ctx context.Context, url, job string) (*Store, error) {
	return open(ctx, url, job, false)
}

func open(ctx context.Context, url, job string, writes bool) (*Store, error) {
	if job == "" || len(job) > maxJobBytes || !utf8.ValidString(job) || strings.ContainsFunc(job, unicode.IsControl) {
		return nil, fmt.Errorf("a job's name must be one line of text, of 1 to %d bytes", maxJobBytes)
	}
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	target, enter := config.ConnConfig, (*Store).find
	if writes {
		enter, config.AfterConnect = (*Store).join, registerTypes
		// Of several hosts, this finds the primary, again after each failover.
		if target.ValidateConnect == nil {
			target.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		}
	}
	s := &Store{
		place:      "postgres://" + net.JoinHostPort(target.Host, strconv.Itoa(int(target.Port))) + "/" + target.Database,
		committing: make(chan struct{}, 1),
	}
	conn, err := pgx.ConnectConfig(ctx, forPooler(target))
	if err != nil {
		advice := "check the URL, the password and that the server is running"
		if errors.Is(err, pgconn.ErrReadOnlyConnection) {
			advice = "the server is a standby or read-only, so name the primary"
		}
		return nil, fmt.Errorf("cannot open the state %s: %s: %w", s.place, advice, err)
	}
	defer conn.Close(ctx)
	if err := enter(s, ctx, conn, job); err != nil {
		return nil, fmt.Errorf("cannot open the state %s: %w", s.place, err)
	}
	pooled, err := isPooled(ctx, conn)
	if err != nil {
		return nil, fmt.Errorf("cannot open the state %s: %w", s.place, err)
	}
	if pooled {
		config.ConnConfig = forPooler(target)
	}
	s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("cannot open the state %s: %w", s.place, err)
	}
	return s, nil
}

func (s *Store) join(ctx context.Context, conn *pgx.Conn, job string) error {
	if err := migrate(ctx, conn); err != nil {
		return err
	}
	return conn.QueryRow(ctx, `
		WITH job AS (INSERT INTO mannerbot.jobs (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING id)
		INSERT INTO mannerbot.processes (job) SELECT id FROM job RETURNING job, id`, job).Scan(&s.job, &s.process)
}

func (s *Store) find(ctx context.Context, conn *pgx.Conn, job string) error {
	if format, err := readFormat(ctx, conn); err != nil {
		return err
	} else if format == 0 {
		return errors.New("it holds no crawl yet")
	}
	var some []string
	err := conn.QueryRow(ctx, `SELECT coalesce((SELECT id FROM mannerbot.jobs WHERE name = $1), 0),
		ARRAY(SELECT name FROM mannerbot.jobs ORDER BY id DESC LIMIT 20)`, job).Scan(&s.job, &some)
	if err == nil && s.job == 0 {
		err = fmt.Errorf("it holds no job named %q: its latest jobs are %q", job, some)
	}
	return err
}

// Close takes this process off the list of live ones, if the database is there, and closes the connections.
func (s *Store) Close() error {
	if s.process != 0 {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		// If this fails, the row runs out by itself.
		_, _ = s.pool.Exec(ctx, "UPDATE mannerbot.processes SET alive_until = now() WHERE id = $1", s.process)
	}
	s.pool.Close()
	return nil
}
