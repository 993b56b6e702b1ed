package postgres_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/storetest"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url, job string) *postgres.Store {
	t.Helper()
	store, err := postgres.Open(t.Context(), url, job)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// execute runs SQL, and scans its one row if there is somewhere to put it.
func execute(t testing.TB, url, sql string, into ...any) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	if into == nil {
		_, err = conn.Exec(t.Context(), sql)
	} else {
		err = conn.QueryRow(t.Context(), sql).Scan(into...)
	}
	must(t, err)
}

func found(host string) []frontier.Update {
	return []frontier.Update{{Found: []frontier.Entry{{Key: host + "/", Host: host}}}}
}

// All the checks are jobs of one database, which also shows that jobs keep apart.
func TestContract(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "max_connections=300")
	storetest.Run(t, func(t *testing.T) frontier.Store { return open(t, server.URL, t.Name()) })
}

func TestOpening(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	database := func(t *testing.T, name, options string) string {
		execute(t, server.URL, "CREATE DATABASE "+name+" "+options)
		return strings.Replace(server.URL, "/postgres?", "/"+name+"?", 1)
	}
	refused := func(t *testing.T, how func(context.Context, string, string) (*postgres.Store, error), url, job, want string) {
		t.Helper()
		_, err := how(t.Context(), url, job)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v, want %q and no password", url, err, want)
		}
	}

	t.Run("many at once", func(t *testing.T) {
		url := database(t, "together", "")
		var group errgroup.Group
		for i := range 8 {
			group.Go(func() error {
				store, err := postgres.Open(t.Context(), url, "job")
				if err != nil {
					return err
				}
				defer store.Close()
				_, err = store.Commit(t.Context(), found(fmt.Sprint(i)))
				return err
			})
		}
		must(t, group.Wait())
		offer, err := open(t, url, "job").Lease(t.Context(), frontier.Ask{Hosts: 99, TTL: time.Hour})
		must(t, err)
		if len(offer.Leases) != 8 {
			t.Errorf("the job has %d hosts, want 8", len(offer.Leases))
		}
	})

	t.Run("for reading", func(t *testing.T) {
		url := database(t, "reading", "")
		readOnly := url + "&default_transaction_read_only=on"
		refused(t, postgres.OpenReadOnly, readOnly, "job", "no crawl yet")
		crawl, err := postgres.Open(t.Context(), url, "job")
		must(t, err)
		refused(t, postgres.OpenReadOnly, readOnly, "other", `its latest jobs are ["job"]`)
		reader, err := postgres.OpenReadOnly(t.Context(), readOnly, "job")
		must(t, err)
		defer reader.Close()
		if _, err := reader.Commit(t.Context(), found("a")); err == nil {
			t.Error("the reader could write")
		}

		_, err = crawl.Lease(t.Context(), frontier.Ask{TTL: time.Hour, Holder: "alive"})
		must(t, err)
		_, err = open(t, url, "job").Lease(t.Context(), frontier.Ask{TTL: time.Microsecond, Holder: "silent"})
		must(t, err)
		holders, err := reader.Processes(t.Context())
		must(t, err)
		if !slices.Equal(holders, []string{"alive"}) {
			t.Errorf("the holders are %q", holders)
		}
		must(t, crawl.Close())
		holders, err = reader.Processes(t.Context())
		must(t, err)
		if holders != nil {
			t.Errorf("after the crawl the holders are %q", holders)
		}
	})

	t.Run("with SQL", func(t *testing.T) {
		updates := found("a")
		done := frontier.Finish{Entry: updates[0].Found[0], Record: frontier.Record{Data: []byte(`{"title":"é"}`)}}
		commit(t, open(t, server.URL, "queried"), updates[0], frontier.Update{Done: []frontier.Finish{done}})
		var title string
		execute(t, server.URL, "SELECT json->>'title' FROM mannerbot.records WHERE job = 'queried'", &title)
		if title != "é" {
			t.Errorf("the view has the title %q", title)
		}
	})

	t.Run("a database that will not do", func(t *testing.T) {
		refused(t, postgres.Open, database(t, "latin", "ENCODING 'LATIN1' TEMPLATE template0"), "job", "ENCODING 'UTF8'")
		url := database(t, "unfit", "")
		execute(t, url, "CREATE SCHEMA mannerbot; CREATE TABLE mannerbot.hosts ()")
		refused(t, postgres.Open, url, "job", `"hosts" already exists`)
		execute(t, url, "DROP TABLE mannerbot.hosts")
		open(t, url, "job")
		execute(t, url, "UPDATE mannerbot.format SET version = 99")
		refused(t, postgres.Open, url, "job", "use a newer mannerbot")
		refused(t, postgres.OpenReadOnly, url, "job", "use a newer mannerbot")
	})

	t.Run("bad names", func(t *testing.T) {
		for _, job := range []string{"", "a\x00", "\xff", strings.Repeat("a", 201)} {
			refused(t, postgres.Open, server.URL, job, "job's name")
		}
		at := "@" + server.Addr
		for url, want := range map[string]string{
			"postgres://postgres:not-sesame" + at + "/postgres":          "password authentication failed",
			"postgres://postgres" + at + "/postgres?password=not-sesame": "password authentication failed",
			"postgres://postgres:open-sesame" + at + "/absent":           `"absent" does not exist`,
			"postgres://postgres:sesame" + at + "x/postgres":             "not valid",
			"postgres://postgres:sesame" + at + "/postgres?sslmode=odd":  "not valid",
			"postgres://postgres:%sesame" + at + "/postgres":             "not valid",
			"postgres://postgres:1/sesame" + at + "/postgres":            "not valid",
			"postgres://postgres:a@sesame" + at + "/postgres":            "not valid",
			"postgres://postgres:1?sesame" + at + "/postgres":            "password authentication failed",
			"postgres://postgres:1/a?b=sesame" + at + "/postgres":        "not valid",
			"postgres://127.0.0.1:1?password=a@sesame":                   "not valid",
			server.URL + "&gssencmode=require":                           "gssencmode",
			server.URL + "&sslcrl=revoked.pem":                           "sslcrl",
			server.URL + "&keepalives_idle=soon":                         "keepalives_idle",
			server.URL + "&default_transaction_read_only=on":             "name the primary",
		} {
			refused(t, postgres.Open, url, "job", want)
		}
	})

	t.Run("no server", func(t *testing.T) {
		server.Crash()
		refused(t, postgres.Open, server.URL, "job", "that the server is running")
	})
}
