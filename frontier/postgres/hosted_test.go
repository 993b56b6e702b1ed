package postgres_test

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/storetest"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

func TestContractBehindAPooler(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).Pooled()
	storetest.Run(t, func(t *testing.T) frontier.Store { return open(t, url, t.Name()) })
}

// A signal is a log that tells when it is first written to.
type signal func()

func (s signal) Write(p []byte) (int, error) {
	s()
	return len(p), nil
}

// commitThrough starts a commit, calls mend once the store says that it waits, and expects the commit to apply once.
func commitThrough(t *testing.T, store *postgres.Store, mend func()) {
	t.Helper()
	waiting, done := make(chan struct{}), make(chan error)
	store.Logger = slog.New(slog.NewTextHandler(signal(sync.OnceFunc(func() { close(waiting) })), nil))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var receipt frontier.Receipt
	go func() {
		var err error
		receipt, err = store.Commit(ctx, found("b"))
		done <- err
	}()
	select {
	case err := <-done:
		t.Fatalf("the commit did not wait: %v", err)
	case <-waiting:
	}
	mend()
	must(t, <-done)
	if receipt.Queued != 1 {
		t.Errorf("the receipt is %+v", receipt)
	}
}

func TestACrashBehindAPoolerIsWaitedOut(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	store := open(t, server.Pooled(), "job")
	commit(t, store, found("a")...)
	// The commit is held up at the server, so that the crash comes in the middle of it.
	execute(t, server.URL, `
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(60); RETURN NULL; END $$;
		CREATE TRIGGER stall AFTER INSERT ON mannerbot.entries FOR EACH ROW
			WHEN (pg_postmaster_start_time() = '`+startOf(t, server)+`') EXECUTE FUNCTION stall()`)
	crashed := make(chan struct{})
	go func() {
		defer close(crashed)
		for stalled := false; !stalled; time.Sleep(10 * time.Millisecond) {
			execute(t, server.URL, "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'", &stalled)
		}
		server.Crash()
	}()
	commitThrough(t, store, func() {
		<-crashed
		server.Resume()
	})
}

func startOf(t *testing.T, server *pgtest.Server) (start string) {
	execute(t, server.URL, "SELECT pg_postmaster_start_time()::text", &start)
	return start
}

func TestAServerThatTurnsReadOnlyIsWaitedOut(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	setReadOnly := func(value string) {
		execute(t, server.URL, "ALTER SYSTEM SET default_transaction_read_only = "+value)
		execute(t, server.URL, "SELECT pg_reload_conf()")
		for now := ""; now != value; {
			execute(t, server.URL, "SHOW default_transaction_read_only", &now)
		}
	}
	store := open(t, server.URL, "job")
	commit(t, store, found("a")...)
	setReadOnly("on")
	commitThrough(t, store, func() { setReadOnly("off") })
}

func TestOfSeveralHostsThePrimaryIsFound(t *testing.T) {
	t.Parallel()
	standby, primary := pgtest.Start(t, "default_transaction_read_only=on"), pgtest.Start(t)
	commit(t, open(t, strings.Replace(primary.URL, primary.Addr, standby.Addr+","+primary.Addr, 1), "job"), found("a")...)
}

func TestURLsThatPsqlTakes(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	execute(t, server.URL, `CREATE ROLE "me@corp" LOGIN SUPERUSER PASSWORD 'a#b?c:d'`)
	host, port, err := net.SplitHostPort(server.Addr)
	must(t, err)
	for _, url := range []string{
		"postgresql://me%40corp:a#b?c:d@" + server.Addr + "/postgres",
		"postgres://" + server.Addr + "/postgres?user=me@corp&password=a%23b?c:d&application_name=me@home",
		"postgres:///postgres?hostaddr=" + host + "&port=" + port + "&user=postgres&password=" + pgtest.Password,
		"host=" + host + " port=" + port + " dbname=postgres user=me@corp password='a#b?c:d'",
		server.URL + "&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000",
		server.URL + "&gssencmode=disable&sslcompression=0&ssl_min_protocol_version=TLSv1.2&channel_binding=prefer",
		server.URL + "&client_encoding=auto&fallback_application_name=x&options=-c%20statement_timeout%3D0&target_session_attrs=any",
	} {
		commit(t, open(t, url, "job"), found("é")...)
	}
}
