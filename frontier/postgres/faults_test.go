package postgres_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

// A relay stands between a store and its server.
type relay struct {
	url string
	// trap, if set, is called once in place of passing on the next answer that holds a row. The connection then ends.
	trap atomic.Pointer[func()]
}

func newRelay(t *testing.T, server *pgtest.Server) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{url: strings.Replace(server.URL, server.Addr, listener.Addr().String(), 1)}
	var running sync.WaitGroup
	t.Cleanup(func() {
		must(t, listener.Close())
		running.Wait()
	})
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := net.Dial("tcp", server.Addr)
			if err != nil {
				t.Error(errors.Join(err, client.Close()))
				return
			}
			running.Go(func() { pass(upstream, client) })
			running.Go(func() { pass(client, trapped{r, upstream}) })
		}
	})
	return r
}

func pass(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	_, _ = io.Copy(to, from) // Any end will do.
}

type trapped struct {
	relay  *relay
	server io.Reader
}

func (t trapped) Read(p []byte) (int, error) {
	n, err := t.server.Read(p)
	if bytes.Contains(p[:n], []byte("SELECT 1\x00")) {
		if trap := t.relay.trap.Swap(nil); trap != nil {
			(*trap)()
			return 0, io.EOF
		}
	}
	return n, err
}

func lease(t *testing.T, store frontier.Store) frontier.Lease {
	t.Helper()
	offer, err := store.Lease(t.Context(), frontier.Ask{Hosts: 1, TTL: time.Hour})
	must(t, err)
	if len(offer.Leases) != 1 {
		t.Fatalf("the offer is %+v, want one lease", offer)
	}
	return offer.Leases[0]
}

func commit(t *testing.T, store frontier.Store, updates ...frontier.Update) frontier.Receipt {
	t.Helper()
	receipt, err := store.Commit(t.Context(), updates)
	must(t, err)
	return receipt
}

func TestFaults(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)

	t.Run("a commit whose answer is lost applies once, and hinders no one meanwhile", func(t *testing.T) {
		relay := newRelay(t, server)
		store, other := open(t, relay.url, t.Name()), open(t, server.URL, t.Name())
		commit(t, store, found("a")...)
		first := lease(t, store)
		var meanwhile frontier.Offer
		var otherErr error
		sprung := make(chan struct{})
		relay.trap.Store(new(func() {
			defer close(sprung)
			// To the server the first store is frozen. This commit needs the same locks as its own.
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			_, otherErr = other.Commit(ctx, append(found("a"), frontier.Update{Job: [][]byte{{2}}}))
			if otherErr == nil {
				meanwhile, otherErr = other.Lease(ctx, frontier.Ask{Hosts: 9, TTL: time.Hour})
			}
		}))
		receipt := commit(t, store,
			frontier.Update{Token: first.Token, Host: first.Host, Return: true, Found: found("b")[0].Found, Job: [][]byte{{1}}},
			frontier.Update{Token: first.Token, Host: first.Host})
		if relay.trap.Load() != nil {
			t.Fatal("no answer was lost")
		}
		<-sprung
		must(t, otherErr)
		if len(meanwhile.Leases) != 2 {
			t.Errorf("meanwhile another process was offered %+v, want both hosts", meanwhile)
		}
		if want := (frontier.Receipt{Stale: []bool{false, true}, Queued: 1}); !reflect.DeepEqual(receipt, want) {
			t.Errorf("the receipt is %+v, want %+v", receipt, want)
		}
		job, err := store.Job(t.Context(), 0)
		must(t, err)
		if !reflect.DeepEqual(job, [][]byte{{1}, {2}}) {
			t.Errorf("the job is %v", job)
		}
	})

	t.Run("clocks need not agree", func(t *testing.T) {
		job := t.Name()
		synctest.Test(t, func(t *testing.T) { // where it is the year 2000
			store := open(t, server.URL, job)
			commit(t, store, found("a")...)
			lent := lease(t, store)
			lent.Host.NotBefore = time.Now().Add(time.Hour)
			commit(t, store, frontier.Update{Token: lent.Token, Host: lent.Host, Return: true})
		})
		offer, err := open(t, server.URL, job).Lease(t.Context(), frontier.Ask{Hosts: 1})
		must(t, err)
		if wait := time.Until(offer.Next.Wake); offer.Leases != nil || wait.Round(time.Minute) != time.Hour {
			t.Errorf("the host is due in %v, want an hour", wait)
		}
	})

	t.Run("an error that will not pass is not waited out", func(t *testing.T) {
		if _, err := open(t, server.URL, t.Name()).Commit(t.Context(), found("\x00")); err == nil {
			t.Error("a NUL was stored")
		}
	})

	t.Run("a database that is away is waited for", func(t *testing.T) {
		var log bytes.Buffer
		store := open(t, server.URL, t.Name())
		store.Logger = slog.New(slog.NewTextHandler(&log, nil))
		commit(t, store, found("a")...)
		lent := lease(t, store)
		server.Crash()

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := store.Note(ctx, "n"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call whose context ended gave %v", err)
		}
		var receipt frontier.Receipt
		done := make(chan error)
		go func() {
			var err error
			receipt, err = store.Commit(t.Context(), []frontier.Update{{Token: lent.Token, Host: lent.Host, Return: true}})
			done <- err
		}()
		server.Resume()
		must(t, <-done)
		if receipt.Stale[0] {
			t.Error("the lease did not outlast the restart")
		}
		said := log.String()
		if !strings.Contains(said, "waiting for the database") || !strings.Contains(said, "is back") ||
			strings.Contains(said, pgtest.Password) {
			t.Errorf("the log is:\n%s", said)
		}
	})
}
