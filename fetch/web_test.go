package fetch

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/mannerbot/mannerbot/internal/pace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A web is a transport that answers from handlers, by URL, and notes every request. Any other URL is a 404.
type web struct {
	pages map[string]http.HandlerFunc
	began time.Time

	mu           sync.Mutex
	requests     []*http.Request
	times        []time.Duration
	active, peak int
}

type pages = map[string]http.HandlerFunc

func newWeb(p pages) *web { return &web{pages: p, began: time.Now()} }

func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	w.mu.Lock()
	w.requests, w.times = append(w.requests, request), append(w.times, time.Since(w.began))
	w.active++
	w.peak = max(w.peak, w.active)
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.active--
	}()
	handler := w.pages[request.URL.String()]
	if handler == nil {
		handler = http.NotFound
	}
	recorder := httptest.NewRecorder()
	handler(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// want checks the whole log, in which a line is a time and a URL without "http://".
func (w *web) want(t *testing.T, lines ...string) {
	t.Helper()
	var log []string
	for i, request := range w.requests {
		log = append(log, w.times[i].String()+" "+strings.TrimPrefix(request.URL.String(), "http://"))
	}
	if !slices.Equal(log, lines) {
		t.Errorf("the requests were\n%q, want\n%q", log, lines)
	}
}

// reply answers with a status, a body and headers as pairs of name and value.
func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func ok(body string, header ...string) http.HandlerFunc { return reply(http.StatusOK, body, header...) }

func redirect(to string) http.HandlerFunc { return reply(http.StatusFound, "", "Location", to) }

func slow(d time.Duration) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { _ = pace.Sleep(r.Context(), d) }
}

// inTurn uses each handler once, and then stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[0](w, r)
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
	}
}

func get(gate *Gate, url string) (string, error) {
	response, err := (&http.Client{Transport: gate}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func mustGet(t *testing.T, gate *Gate, urls ...string) {
	t.Helper()
	for _, url := range urls {
		if _, err := get(gate, url); err != nil {
			t.Error(err)
		}
	}
}

func getTogether(t *testing.T, gate *Gate, url string, n int) {
	var all sync.WaitGroup
	for range n {
		all.Go(func() { mustGet(t, gate, url) })
	}
	all.Wait()
}

func wantError(t *testing.T, gate *Gate, url string, want error) {
	t.Helper()
	if _, err := get(gate, url); !errors.Is(err, want) {
		t.Errorf("%s: the error is %v, want %v", url, err, want)
	}
}

// inBubble runs a subtest on a fake clock.
func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}
