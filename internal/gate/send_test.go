package gate

import (
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
)

// answerRaw has a.test answer with those bytes, and hang up.
func (n *internet) answerRaw(reply string) {
	n.names["a.test"] = []string{"192.0.2.1"}
	n.handler = func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_, _ = io.WriteString(conn, reply)
		_ = conn.Close()
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestAnUnreadableReplyGetsPlainWords(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for words, reply := range map[string]string{
		"hung up":         "",
		"a name, a colon": ok + "Bad header\r\n\r\n",
		"cut short":       ok + "Content-Length: 9\r\n\r\nshort",
		"exceeded":        ok + "X: " + strings.Repeat("x", maxHeaderBytes+1<<16) + "\r\n\r\n",
	} {
		onInternet(t, words, Settings{}, func(t *testing.T, n *internet) {
			n.answerRaw(reply)
			err := n.get(t, "http://a.test/")
			if err == nil {
				t.Fatal("it was read")
			}
			if why, _ := fault.Describe(err); !strings.Contains(why, words) {
				t.Error(why)
			}
		})
	}
}

func TestARedirectCountsWhateverItsBody(t *testing.T) {
	for name, rest := range map[string]string{
		"mislabelled":   "Content-Encoding: gzip\r\n\r\nMoved",
		"cut short":     "Content-Length: 500\r\n\r\nMoved",
		"not in chunks": "Transfer-Encoding: chunked\r\n\r\nMoved",
	} {
		onInternet(t, name, Settings{}, func(t *testing.T, n *internet) {
			n.answerRaw("HTTP/1.1 301 Moved\r\nLocation: /next\r\n" + rest)
			n.mustGet(t, "http://a.test/")
		})
	}
}

func TestRulesCountOnlyWholeAndUnpacked(t *testing.T) {
	const rules = "User-agent: *\nDisallow: /\n"
	for name, c := range map[string]struct{ rest, want string }{
		"gzipped twice":             {"Content-Encoding: gzip, gzip\r\n\r\n" + gzipped(gzipped(rules)), rules},
		"gzipped without a label":   {"\r\n" + gzipped(rules), rules},
		"gzipped more than it says": {"Content-Encoding: gzip\r\n\r\n" + gzipped(gzipped(rules)), rules},
		"in an unknown encoding":    {"Content-Encoding: x-scrambled\r\n\r\n" + rules, ""},
		"cut short":                 {"Content-Length: 99\r\n\r\n" + rules, ""},
		"cut at its first byte":     {"Content-Length: 99\r\n\r\nU", ""},
		"cut within its gzip":       {"Content-Encoding: gzip\r\n\r\n" + gzipped(rules)[:25], ""},
	} {
		onInternet(t, name, Settings{}, func(t *testing.T, n *internet) {
			n.answerRaw("HTTP/1.1 200 OK\r\n" + c.rest)
			request, _ := http.NewRequest(http.MethodGet, "http://a.test/robots.txt", nil)
			exchange, err := n.Do(t.Context(), Request{Request: request, BodyPolicy: RulesBody}, permit(t, -1))
			if (err != nil) != (c.want == "") || err == nil && string(exchange.Content) != c.want {
				t.Errorf("%q, %v", exchange.Content, err)
			}
		})
	}
}

func TestOurWaitComesBeforeTheSignatureAndTheClock(t *testing.T) {
	onInternet(t, "for the rate", Settings{Rate: 0.001}, func(t *testing.T, n *internet) {
		n.names["a.test"] = []string{"192.0.2.1"}
		n.handler = func(_ http.ResponseWriter, r *http.Request) {
			if input := r.Header.Get("Signature-Input"); !strings.Contains(input, fmt.Sprint("created=", time.Now().Unix(), ";")) {
				t.Errorf("at %d the signature is %s", time.Now().Unix(), input)
			}
			time.Sleep(time.Second)
		}
		p := permit(t, -1)
		if err := p.Identity.SignWith(testSignature); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if exchange, err := do(t.Context(), n.Sender, "http://a.test/", p); err != nil || exchange.Took != time.Second {
				t.Errorf("it took %s: %v", exchange.Took, err)
			}
		}
		n.wantHeard(t, "0s a.test at 192.0.2.1:80", "16m40s a.test at 192.0.2.1:80")
	})
}

var testSignature = &Signature{Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), Agent: "https://bot.example"}

func TestABorrowedNameIsNeverSigned(t *testing.T) {
	for _, c := range []struct {
		name, userAgent string
		isBorrowed      bool
	}{
		{"Googlebot", "", true},
		{"mybot", "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", true},
		{"", "GPTBot/1.2", true},
		{"mybot", "Mozilla/5.0 (compatible; mybot/1.0; like Googlebot)", false},
		{"", "", false},
	} {
		identity, _ := NewIdentity(c.name, c.userAgent, "")
		if err := identity.SignWith(testSignature); (err != nil) != c.isBorrowed {
			t.Errorf("%q as %q: %v", c.name, c.userAgent, err)
		}
	}
}
