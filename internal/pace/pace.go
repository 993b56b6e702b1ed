// Package pace says when a host or an address may be asked again.
package pace

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/httpdate"
	"github.com/mannerbot/mannerbot/internal/stored"
)

const (
	// DefaultDelay is the gap between requests when the user names none.
	DefaultDelay = time.Second
	// DefaultMaxWait is the longest wait that is sat out when the user names none.
	DefaultMaxWait = 10 * time.Minute

	maxBackoff = time.Minute
	// longestWait keeps an absurd Retry-After absurd without overflowing a time.
	longestWait = 20 * 365 * 24 * time.Hour
)

// A Policy is the user's own wish.
type Policy struct {
	Delay   time.Duration // zero leaves the pace to the site
	PerHost int           // how many requests may overlap while there is no gap to keep
	MaxWait time.Duration
}

// CheckDelay refuses what is far more likely a number that lacks its unit than a wish, and would be no delay at all.
func CheckDelay(delay time.Duration) error {
	if delay > 0 && delay < time.Millisecond {
		return fmt.Errorf("a delay of %s is under a millisecond: give a longer one with its unit, such as 2*time.Second", delay)
	}
	return nil
}

// NewPolicy reads the library's settings, in which zero means the default and a negative delay means none.
func NewPolicy(delay time.Duration, perHost int, maxWait time.Duration) Policy {
	if delay == 0 {
		delay = DefaultDelay
	}
	if maxWait <= 0 {
		maxWait = DefaultMaxWait
	}
	return Policy{Delay: max(delay, 0), PerHost: max(perHost, 1), MaxWait: max(maxWait, delay)}
}

// A Host is the pace of one host. It is safe for concurrent use. NotBefore never moves back.
type Host struct {
	// Line lets the requests that wait for the host up to it one at a time, in their order of arrival.
	Line Lock

	policy Policy

	mu       sync.Mutex
	state    stored.Pace
	inFlight int
	// ended, if not nil, is closed when a request ends.
	ended chan struct{}
}

// NewHost takes up a pace where it was left.
func NewHost(policy Policy, state stored.Pace) *Host {
	h := &Host{Line: NewLock(), policy: policy, state: state}
	h.setGap()
	return h
}

// MaxWait returns the longest wait that is sat out.
func (h *Host) MaxWait() time.Duration { return h.policy.MaxWait }

// State returns the pace as it stands.
func (h *Host) State() stored.Pace {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.state
}

// Ask takes the delay that a robots.txt asks for. Only the file that set the longest can shorten it.
func (h *Host) Ask(file string, delay time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delay > h.state.Asked || file == h.state.AskedBy {
		h.state.Asked, h.state.AskedBy = delay, file
		h.setGap()
	}
}

// setGap lets a longer gap count from the last reply too.
func (h *Host) setGap() {
	gap := max(h.policy.Delay, h.state.Asked, h.state.Backoff)
	if gap > h.state.Gap && !h.state.NotBefore.IsZero() {
		h.state.NotBefore = h.state.NotBefore.Add(gap - h.state.Gap)
	}
	h.state.Gap = gap
}

// Due reports whether a request could start now.
func (h *Host) Due() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.due()
}

func (h *Host) due() bool {
	room := h.inFlight == 0 || h.state.Gap == 0 && h.inFlight < h.policy.PerHost
	return room && !time.Now().Before(h.state.NotBefore)
}

// Start claims the host for one request if it is due. [Host.End], [Host.Abandon] or [Host.Cancel] must follow.
func (h *Host) Start() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.due() {
		return false
	}
	h.inFlight++
	h.state.Paused = ""
	return true
}

// End takes the outcome of a request; response is nil if there was none.
// Unless the user left the pace to the site, a slow or failing host is given more time, and a sound one less again.
func (h *Host) End(took time.Duration, response *http.Response) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leave()
	switch {
	case h.policy.Delay == 0:
		h.state.Backoff = 0
	case response == nil || IsFault(response.StatusCode):
		h.state.Backoff = min(2*h.state.Gap, maxBackoff, h.policy.MaxWait)
	default:
		h.state.Backoff = min(max(h.state.Backoff/2, took), maxBackoff, h.policy.MaxWait)
	}
	h.state.Gap = max(h.policy.Delay, h.state.Asked, h.state.Backoff)
	h.pause(h.state.Gap, "")
	if response != nil && response.StatusCode >= 300 {
		if wait := retryAfter(response.Header); wait > 0 {
			h.pause(wait, fmt.Sprintf("the site asks for a pause of %s (Retry-After)", wait.Round(time.Second)))
		}
	}
}

// Abandon ends a request that we gave up ourselves. It may have reached the host, but says nothing about it.
func (h *Host) Abandon() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leave()
	h.pause(h.state.Gap, "")
}

// Cancel ends a request that never left.
func (h *Host) Cancel() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leave()
}

func (h *Host) leave() {
	h.inFlight--
	if h.ended != nil {
		close(h.ended)
		h.ended = nil
	}
}

// Pause keeps every request back for at least that long.
func (h *Host) Pause(wait time.Duration, why string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pause(wait, why)
}

func (h *Host) pause(wait time.Duration, why string) {
	if until := time.Now().Add(wait); until.After(h.state.NotBefore) {
		h.state.NotBefore, h.state.Paused = until, why
	}
}

// Why says in a clause what the host is waiting for.
func Why(s stored.Pace) string {
	switch {
	case s.Paused != "":
		return s.Paused
	case s.Gap == 0:
		return ""
	case s.Gap == s.Asked:
		return fmt.Sprintf("the site asks for %s between requests", s.Gap)
	case s.Gap == s.Backoff:
		return fmt.Sprintf("the site is slow or failing, so it gets %s between requests", s.Gap.Round(time.Millisecond))
	}
	return fmt.Sprintf("the delay is %s between requests", s.Gap)
}

// IsFault reports whether a status means that the server is in trouble or wants less traffic.
func IsFault(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// retryAfter returns the longest wait that a reply asks for. A server and its proxy may each add one.
func retryAfter(header http.Header) (longest time.Duration) {
	for _, value := range header["Retry-After"] {
		// A date has a comma of its own, so only the zone that ends it parts it from the next value.
		for item := range strings.SplitSeq(afterValue.ReplaceAllString(value, "$1\n"), "\n") {
			longest = max(longest, waitIn(item, header))
		}
	}
	return longest
}

var afterValue = regexp.MustCompile(`(^\s*\d+|GMT|UTC)\s*,`)

func waitIn(value string, header http.Header) time.Duration {
	value = strings.TrimSpace(value)
	if seconds, err := strconv.ParseFloat(value, 64); (err == nil || errors.Is(err, strconv.ErrRange)) && seconds > 0 {
		return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
	}
	until, ok := httpdate.Parse(value)
	if !ok {
		return 0
	}
	wait := time.Until(until)
	// The server's clock may be behind ours.
	if now, ok := httpdate.Parse(header.Get("Date")); ok {
		wait = max(wait, until.Sub(now))
	}
	return min(wait, longestWait)
}
