package states_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/errgroup"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/states"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A sample is a copy of a state that a release wrote, with the SQL that differs between the two kinds.
type sample struct {
	name, driver string
	// format reads the format, and obstacle is a table with which a migration fails partway.
	format, obstacle, removeObstacle string
}

func readSample(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join("..", "..", "crawler", "testdata", name))
	must(t, err)
	return data
}

func fileSample(t *testing.T, format int) sample {
	path := filepath.Join(t.TempDir(), "state.db")
	must(t, os.WriteFile(path, readSample(t, fmt.Sprintf("format%d.db", format)), 0o600))
	return sample{path, "sqlite", "PRAGMA user_version", "CREATE TABLE body_parts (x)", "DROP TABLE body_parts"}
}

func databaseSample(t *testing.T, format int) sample {
	s := sample{
		pgtest.Start(t).URL, "pgx", "SELECT version FROM mannerbot.format",
		"CREATE VIEW mannerbot.obstacle AS SELECT mannerbot.nanoseconds(1)", "DROP VIEW mannerbot.obstacle",
	}
	s.execute(t, string(readSample(t, fmt.Sprintf("format%d.sql", format))))
	return s
}

func (s sample) execute(t *testing.T, script string) {
	db, err := sql.Open(s.driver, s.name)
	must(t, err)
	_, err = db.Exec(script)
	must(t, errors.Join(err, db.Close()))
}

func (s sample) hasFormat(t *testing.T, want int) {
	t.Helper()
	db, err := sql.Open(s.driver, s.name)
	must(t, err)
	var format int
	must(t, errors.Join(db.QueryRow(s.format).Scan(&format), db.Close()))
	if format != want {
		t.Fatalf("the format is %d, want %d", format, want)
	}
}

// contents is all that a state holds, but for its times.
type contents struct {
	Records, Open []frontier.Record
	Counts        map[string]int
	Queues        map[string]int
	Job           [][]byte
}

func (s sample) read(t *testing.T) contents {
	state, err := states.OpenReadOnly(t.Context(), s.name, states.Options{})
	must(t, err)
	c := contents{Queues: map[string]int{}}
	for record, err := range state.Records(t.Context(), frontier.Filter{Facts: true, Bodies: true}) {
		must(t, err)
		c.Records = append(c.Records, record)
	}
	for record, err := range state.Records(t.Context(), frontier.Filter{OnlyOpen: true}) {
		must(t, err)
		c.Open = append(c.Open, record)
	}
	for queue, err := range state.Queues(t.Context()) {
		must(t, err)
		c.Queues[queue.Host.Name] = queue.Entries
	}
	c.Counts, err = state.Count(t.Context())
	must(t, err)
	c.Job, err = state.Job(t.Context(), 0)
	must(t, errors.Join(err, state.Close()))

	counted := map[string]int{}
	for _, record := range c.Records {
		counted[record.Outcome]++
	}
	delete(counted, "")
	if !maps.Equal(c.Counts, counted) {
		t.Fatalf("the counts are %v, and the records %v", c.Counts, counted)
	}
	return c
}

func TestEarlierFormats(t *testing.T) {
	for kind, copyOf := range map[string]func(*testing.T, int) sample{"SQLite": fileSample, "PostgreSQL": databaseSample} {
		for _, format := range []int{1, 2} {
			t.Run(fmt.Sprint(kind, " ", format), func(t *testing.T) {
				t.Parallel()
				checkMigration(t, copyOf(t, format), format)
			})
		}
	}
}

func checkMigration(t *testing.T, s sample, format int) {
	before := s.read(t)
	s.hasFormat(t, format)

	s.execute(t, s.obstacle)
	if _, err := states.Open(t.Context(), s.name, states.Options{}); err == nil {
		t.Fatal("the obstacle did not stop the migration")
	}
	s.hasFormat(t, format)
	s.execute(t, s.removeObstacle)

	// A fleet's processes may all start at once.
	var group errgroup.Group
	for range 1 + 3*strings.Count(s.name, "://") {
		group.Go(func() error {
			state, err := states.Open(t.Context(), s.name, states.Options{})
			if err != nil {
				return err
			}
			return state.Close()
		})
	}
	must(t, group.Wait())
	s.hasFormat(t, 3)
	if after := s.read(t); !reflect.DeepEqual(after, before) {
		t.Fatalf("the state held\n%+v\nand now holds\n%+v", before, after)
	}

	state, err := states.Open(t.Context(), s.name, states.Options{})
	must(t, err)
	first := before.Records[0]
	forget := frontier.Update{Forget: []frontier.Entry{{Key: first.Key, Host: first.Host}}}
	_, err = state.Lease(t.Context(), frontier.Ask{Updates: []frontier.Update{forget}, Hosts: 1, TTL: time.Hour})
	must(t, errors.Join(err, state.Close()))
	if left := s.read(t).Records; len(left) != len(before.Records)-1 {
		t.Errorf("after one record was forgotten, %d of %d are left", len(left), len(before.Records))
	}
}

func TestReadingLeavesAnOldFileUntouched(t *testing.T) {
	s := fileSample(t, 1)
	s.read(t)
	after, err := os.ReadFile(s.name)
	must(t, err)
	files, err := filepath.Glob(s.name + "*")
	must(t, err)
	if !bytes.Equal(after, readSample(t, "format1.db")) || !slices.Equal(files, []string{s.name}) {
		t.Errorf("the file has changed, or others were left: %q", files)
	}
}
