package fetch

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnUnknownCertificateClosesTheSite(t *testing.T) {
	server := httptest.NewUnstartedServer(ok(""))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	_, err := get(&Gate{Delay: -1}, server.URL)
	if _, bad := errors.AsType[*tls.CertificateVerificationError](err); !bad || !errors.Is(err, ErrNoRules) {
		t.Error(err)
	}
}

func TestProxyGetsEveryRequest(t *testing.T) {
	var asked []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.RequestURI)
		if r.RequestURI == "http://a.test/" {
			redirect("http://b.test/")(w, r)
		}
	}))
	address, _ := url.Parse(proxy.URL)
	// The proxy is on loopback, and the address guard must not hold that against a redirect.
	gate := &Gate{Proxy: address, Delay: -1}
	mustGet(t, gate, "http://a.test/")
	gate.CloseIdleConnections()
	proxy.Close()
	want := []string{"http://a.test/robots.txt", "http://a.test/", "http://b.test/robots.txt", "http://b.test/"}
	if !slices.Equal(asked, want) {
		t.Errorf("the proxy was asked for %q", asked)
	}
}

func TestSilentResendIsPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, heard := time.Now(), make(chan string, 10)
		// Each connection answers one request and hangs up on the next, which makes net/http repeat that.
		serve := func(conn net.Conn) {
			defer conn.Close()
			reader := bufio.NewReader(conn)
			for i := range 2 {
				request, err := http.ReadRequest(reader)
				if err != nil {
					return
				}
				heard <- time.Since(began).String() + " " + request.URL.Path
				if i == 0 {
					_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
				}
			}
		}
		gate := &Gate{Delay: 5 * time.Second, Timeout: time.Second, Transport: &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				client, server := net.Pipe()
				go serve(server)
				return client, nil
			},
		}}
		mustGet(t, gate, "http://a.test/")
		gate.CloseIdleConnections()
		var got []string
		for len(heard) > 0 {
			got = append(got, <-heard)
		}
		if want := []string{"0s /robots.txt", "5s /", "10s /"}; !slices.Equal(got, want) {
			t.Errorf("the server heard %q, want %q", got, want)
		}
	})
}

func TestGetLeavesTheReplyAsItCame(t *testing.T) {
	for name, value := range map[string]string{"COLLY_MAX_BODY_SIZE": "1", "COLLY_USER_AGENT": "other", "COLLY_ALLOWED_DOMAINS": "b.test"} {
		t.Setenv(name, value)
	}
	for path, c := range map[string]struct {
		status              int
		body, header, value string
	}{
		"/latin":  {200, "caf\xe9", "Content-Type", "text/html; charset=latin1"},
		"/xml.gz": {200, compress("gzip", "<a/>"), "Content-Type", "application/gzip"},
		"/sloppy": {302, "", "Location", "/50%off"},
		"/gone":   {410, "gone", "Content-Type", "text/plain"},
	} {
		w := newWeb(pages{"http://a.test" + path: reply(c.status, c.body, c.header, c.value)})
		gate := &Gate{Transport: w, Delay: -1}
		// colly would refuse the second visit.
		for range 2 {
			response, err := gate.Get(t.Context(), "http://a.test"+path, nil)
			if err != nil {
				t.Fatal(path, err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if response.StatusCode != c.status || string(body) != c.body || response.Header.Get(c.header) != c.value {
				t.Errorf("%s: %d %q %v", path, response.StatusCode, body, response.Header)
			}
		}
		if len(w.requests) != 3 || w.requests[1].UserAgent() == "other" {
			t.Errorf("%s: %d requests as %s", path, len(w.requests), w.requests[1].UserAgent())
		}
	}
}
