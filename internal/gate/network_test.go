package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

func TestNames(t *testing.T) {
	onInternet(t, "are looked up once in five minutes, and keep their address", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"192.0.2.1", "192.0.2.2"}
		n.mustGet(t, "http://a.test/", "http://a.test:81/")
		n.names["a.test"] = []string{"192.0.2.2", "192.0.2.1"}
		time.Sleep(6 * time.Minute)
		n.mustGet(t, "http://a.test/")
		n.wantHeard(t, "0s a.test at 192.0.2.1:80", "0s a.test:81 at 192.0.2.1:81", "6m0s a.test at 192.0.2.1:80")
		if n.lookups != 2 {
			t.Errorf("%d lookups", n.lookups)
		}
	})
	onInternet(t, "leave no connection to an address that they have lost", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"192.0.2.1"}
		n.mustGet(t, "http://a.test:81/")
		time.Sleep(nameLife - time.Second)
		n.mustGet(t, "http://a.test/")
		n.names["a.test"] = []string{"192.0.2.2"}
		time.Sleep(2 * time.Second)
		n.mustGet(t, "http://a.test/")
		n.wantHeard(t, "0s a.test:81 at 192.0.2.1:81", "4m59s a.test at 192.0.2.1:80", "5m1s a.test at 192.0.2.2:80")
	})
	onInternet(t, "are kept within a bound", Settings{}, func(t *testing.T, n *internet) {
		for i := range keptNames + 10 {
			name := fmt.Sprint(i, ".test")
			n.names[name] = []string{"192.0.2.1"}
			_, _, _ = n.network.resolver.current(t.Context(), name)
		}
		if kept := n.network.resolver.names.Len(); kept != keptNames {
			t.Errorf("%d names are kept", kept)
		}
	})
	onInternet(t, "get no longer than the timeout", Settings{Timeout: time.Second}, func(t *testing.T, n *internet) {
		n.network.resolver.query = func(ctx context.Context, _, _ string) ([]netip.Addr, error) { return nil, pace.Sleep(ctx, time.Hour) }
		if err := n.get(t, "http://a.test/"); err == nil || time.Since(n.began) != time.Second {
			t.Errorf("%v after %s", err, time.Since(n.began))
		}
	})
}

func TestSeveralAddresses(t *testing.T) {
	onInternet(t, "the next is tried, in its own pace", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.names["b.test"] = []string{"192.0.2.1", "192.0.2.2"}, []string{"192.0.2.2"}
		n.dialling, n.addresses.Gap = refusing("192.0.2.1"), time.Second
		n.mustGet(t, "http://b.test/", "http://a.test/")
		n.wantHeard(t, "0s b.test at 192.0.2.2:80", "1s a.test at 192.0.2.2:80")
	})
	onInternet(t, "one that never answers costs three seconds", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"2001:db8::1", "192.0.2.2"}
		n.dialling = func(ctx context.Context, address string) error {
			if address == "[2001:db8::1]:80" {
				return pace.Sleep(ctx, time.Hour)
			}
			return nil
		}
		n.mustGet(t, "http://a.test/")
		n.wantHeard(t, "3s a.test at 192.0.2.2:80")
	})
	onInternet(t, "the request fails when all have", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.dialling = []string{"192.0.2.1", "192.0.2.2"}, refusing("192")
		if err := n.get(t, "http://a.test/"); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Error(err)
		}
	})
	onInternet(t, "no connection stays with the one that was given up", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.dialling = []string{"192.0.2.1", "192.0.2.2"}, refusing("192.0.2.1:81")
		n.mustGet(t, "http://a.test/", "http://a.test:81/", "http://a.test/")
		n.wantHeard(t, "0s a.test at 192.0.2.1:80", "0s a.test:81 at 192.0.2.2:81", "0s a.test at 192.0.2.2:80")
	})
}

func TestASlowConnectionStopsNoNeighbourAndKeepsTheGap(t *testing.T) {
	onInternet(t, "on one address", Settings{}, func(t *testing.T, n *internet) {
		n.names["slow.test"], n.names["b.test"], n.addresses.Gap = []string{"192.0.2.1"}, []string{"192.0.2.1"}, 2*time.Second
		n.dialling = func(ctx context.Context, address string) error {
			if address == "192.0.2.1:81" {
				return pace.Sleep(ctx, 4*time.Second)
			}
			return nil
		}
		var slow sync.WaitGroup
		slow.Go(func() { n.mustGet(t, "http://slow.test:81/") })
		time.Sleep(time.Millisecond)
		n.mustGet(t, "http://b.test/")
		slow.Wait()
		n.wantHeard(t, "3s b.test at 192.0.2.1:80", "5s slow.test:81 at 192.0.2.1:81")
	})
}

func TestGuardJudgesTheAddressThatIsDialled(t *testing.T) {
	onInternet(t, "of a name that a site chose", Settings{}, func(t *testing.T, n *internet) {
		for _, ip := range []string{"127.0.0.1", "::ffff:10.0.0.1", "fe80::1"} {
			name := fmt.Sprint("n", len(n.names), ".test")
			n.names[name] = []string{ip}
			if err := n.get(t, "http://"+name); !errors.Is(err, guard.ErrPrivate) {
				t.Errorf("%s: %v", ip, err)
			}
			if _, err := n.network.dialGuarded(t.Context(), "tcp", name+":80"); !errors.Is(err, guard.ErrPrivate) {
				t.Errorf("dialling %s: %v", ip, err)
			}
		}
		n.wantHeard(t)
	})
	onInternet(t, "after a public one has failed", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.dialling = []string{"192.0.2.1", "10.0.0.1"}, refusing("192")
		if err := n.get(t, "http://a.test/"); !errors.Is(err, guard.ErrPrivate) {
			t.Error(err)
		}
		n.wantHeard(t)
	})
	onInternet(t, "and a typed name opens its range", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.names["b.test"] = []string{"10.0.0.1"}, []string{"10.0.0.2"}
		typed := permit(t, -1)
		typed.Typed = true
		_, _ = do(t.Context(), n.Sender, "http://a.test/", typed)
		n.mustGet(t, "http://b.test/")
		n.wantHeard(t, "0s a.test at 10.0.0.1:80", "0s b.test at 10.0.0.2:80")
	})
}

func TestResolve(t *testing.T) {
	staging := netip.MustParseAddr("10.0.0.7")
	settings := Settings{Resolve: map[string]netip.Addr{"A.Test:80": staging, "bücher.test:80": staging}}
	onInternet(t, "holds for its port alone, in any spelling", settings, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"192.0.2.1"}
		n.mustGet(t, "http://a.test/", "http://a.test:81/", "http://xn--bcher-kva.test/")
		n.wantHeard(t, "0s a.test at 10.0.0.7:80", "0s a.test:81 at 192.0.2.1:81", "0s xn--bcher-kva.test at 10.0.0.7:80")
	})
	for _, name := range []string{"a.test", "a.test:0", "a.test:70000", "*:443", ":80"} {
		if _, err := NewSender(Settings{Resolve: map[string]netip.Addr{name: staging}}); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

// secure starts a server of HTTP/2 with a certificate for example.com, and returns a sender that trusts it and finds the names there.
func secure(t *testing.T, onState func(net.Conn, http.ConnState), names ...string) (s *Sender, port string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Proto+" "+r.TLS.ServerName+" "+r.Header.Get("Accept-Encoding"))
	}))
	server.EnableHTTP2, server.Config.ErrorLog, server.Config.ConnState = true, log.New(io.Discard, "", 0), onState
	server.StartTLS()
	t.Cleanup(server.Close)
	address, given := netip.MustParseAddrPort(server.Listener.Addr().String()), map[string]netip.Addr{}
	port = fmt.Sprint(":", address.Port())
	for _, name := range names {
		given[name+port] = address.Addr()
	}
	s = newSender(t, Settings{Resolve: given})
	s.network.proxyFor = func(*url.URL) (*url.URL, error) { return nil, nil }
	s.network.direct.TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	return s, port
}

func TestTheCertificateIsCheckedAgainstTheName(t *testing.T) {
	s, port := secure(t, nil, "example.com", "other.test")
	exchange, err := do(t.Context(), s, "https://example.com"+port, permit(t, -1))
	if string(exchange.Content) != "HTTP/2.0 example.com gzip, br, zstd" || err != nil {
		t.Errorf("%q, %v", exchange.Content, err)
	}
	_, err = do(t.Context(), s, "https://other.test"+port, permit(t, -1))
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
		t.Errorf("another name: %v", err)
	}
}

func TestAnHTTP2ConnectionIsNotKeptWhenTooManyAreOpen(t *testing.T) {
	closed := make(chan struct{})
	s, port := secure(t, func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}, "example.com")
	s.network.open.Add(s.network.maxOpen)
	if _, err := do(t.Context(), s, "https://example.com"+port, permit(t, -1)); err != nil {
		t.Fatal(err)
	}
	select {
	case <-closed:
	case <-time.After(20 * time.Second):
		t.Error("the connection stays open")
	}
}

func TestProxy(t *testing.T) {
	t.Setenv("NO_PROXY", "Near.test, .dotted.test,ported.test:81,198.51.100.0/24,2001:db8::1,127.0.0.2")
	proxy, _ := url.Parse("http://10.0.0.9:3128")
	for target, isDirect := range map[string]bool{
		"near.test": true, "www.near.test": true, "linear.test": false, "a.dotted.test": true, "ported.test:81": true, "ported.test": false,
		"198.51.100.7": true, "192.0.2.7": false, "[2001:db8::1]": true, "localhost": false, "127.0.0.1": false, "127.0.0.2": true,
	} {
		u, _ := url.Parse("http://" + target)
		if chosen, _ := proxyChooser(proxy)(u); (chosen == nil) != isDirect {
			t.Errorf("%s goes through %v", target, chosen)
		}
	}
	onInternet(t, "needs no lookup, and has no pace", Settings{Proxy: proxy}, func(t *testing.T, n *internet) {
		n.names["near.test"], n.addresses.Gap = []string{"192.0.2.1"}, time.Second
		n.mustGet(t, "http://a.test/", "http://b.test/", "http://near.test/")
		n.wantHeard(t, "0s a.test at 10.0.0.9:3128", "0s b.test at 10.0.0.9:3128", "0s near.test at 192.0.2.1:80")
	})
}

func TestOurOwnFaultIsNotTheSites(t *testing.T) {
	noFiles := os.NewSyscallError("socket", syscall.EMFILE)
	wantUncharged := func(t *testing.T, n *internet, want error) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p := permit(t, time.Second)
		_, err := do(ctx, n.Sender, "http://a.test/", p)
		if state := p.Host.State(); !errors.Is(err, want) || state.Backoff != 0 || state.Gap != time.Second {
			t.Errorf("%v, and the pace is %+v", err, state)
		}
	}
	onInternet(t, "no descriptor for a connection", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"192.0.2.1", "192.0.2.2"}
		n.dialling = func(context.Context, string) error { return noFiles }
		wantUncharged(t, n, ErrMachine)
		n.dialling = nil
		n.mustGet(t, "http://a.test/")
		n.wantHeard(t, "0s a.test at 192.0.2.1:80")
	})
	onInternet(t, "none for a lookup", Settings{}, func(t *testing.T, n *internet) {
		n.network.resolver.query = func(context.Context, string, string) ([]netip.Addr, error) {
			return nil, &net.DNSError{IsNotFound: true}
		}
		n.network.resolver.tryFile = func() error { return noFiles }
		wantUncharged(t, n, ErrMachine)
	})
	for name, start := range map[string]func(http.ResponseWriter){
		"a cancel before the reply": func(http.ResponseWriter) {},
		"a cancel within the body":  func(w http.ResponseWriter) { w.(http.Flusher).Flush() },
	} {
		onInternet(t, name, Settings{}, func(t *testing.T, n *internet) {
			n.names["a.test"] = []string{"192.0.2.1"}
			n.handler = func(w http.ResponseWriter, r *http.Request) {
				start(w)
				<-r.Context().Done()
			}
			wantUncharged(t, n, context.DeadlineExceeded)
		})
	}
	onInternet(t, "but a refusal is", Settings{}, func(t *testing.T, n *internet) {
		n.names["a.test"], n.dialling = []string{"192.0.2.1"}, refusing("192")
		p := permit(t, time.Second)
		_, _ = do(t.Context(), n.Sender, "http://a.test/", p)
		want := (stored.Pace{NotBefore: n.began.Add(2 * time.Second), Gap: 2 * time.Second, Backoff: 2 * time.Second})
		if p.Host.State() != want {
			t.Errorf("the pace is %+v", p.Host.State())
		}
	})
}

func TestPublicOnlyJudgesWhatANameStandsFor(t *testing.T) {
	for name, settings := range map[string]Settings{"direct": {}, "by proxy": {Proxy: &url.URL{Scheme: "http", Host: "192.0.2.9:3128"}}} {
		onInternet(t, name, settings, func(t *testing.T, n *internet) {
			n.Guard.PublicOnly, n.Guard.Allowed = true, []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}
			n.names = map[string][]string{"wiki.test": {"10.2.0.1"}, "staging.test": {"10.1.0.1"}, "public.test": {"192.0.2.1"}}
			for host, want := range map[string]error{"wiki.test": guard.ErrPrivate, "staging.test": nil, "public.test": nil} {
				typed := permit(t, 0)
				typed.Typed = true
				if _, err := do(t.Context(), n.Sender, "http://"+host+"/", typed); !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", host, err, want)
				}
			}
			if len(n.heard) != 2 {
				t.Errorf("the network heard %q", n.heard)
			}
		})
	}
}

func TestAGivenAddressNeverGoesToAProxy(t *testing.T) {
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
	t.Setenv("HTTPS_PROXY", "http://192.0.2.9:3128")
	settings := Settings{Resolve: map[string]netip.Addr{"a.test:443": netip.MustParseAddr("192.0.2.1")}}
	sender, err := NewSender(settings)
	if err != nil {
		t.Fatal(err)
	}
	if way, err := sender.network.route(t.Context(), &url.URL{Scheme: "https", Host: "a.test"}, true); way.ip.String() != "192.0.2.1" {
		t.Errorf("beside the environment's proxy it goes to %s, %v", way.ip, err)
	}
	settings.Proxy = &url.URL{Scheme: "http", Host: "192.0.2.9:3128"}
	if _, err := NewSender(settings); err == nil {
		t.Error("a proxy that the user has named is passed by")
	}
}
