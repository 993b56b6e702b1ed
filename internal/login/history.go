package login

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// A check is due after firstSeries refusals. Each that finds the login alive doubles that, up to longestSeries.
	firstSeries, longestSeries = 5, 80
	// Where no page has been read, more seeds are tried before the login is blamed.
	seriesWithoutWitness = 20
	// An earlier run's witnesses may have been closed since, so they count only until this run has enoughWitnesses.
	enoughWitnesses = 3
)

// lookBack picks the witnesses, by how long ago they were read. The latest may be public pages that were read after the end.
var lookBack = []int{1, 2, 4, 16, 64}

// A Witness is a URL that was read with the login.
type Witness struct {
	URL weburl.URL `json:"url"`
	// Agent is the index of the one that read it.
	Agent int `json:"agent,omitempty"`
	// Header is that of a script's or a bot's request. It and the query may hold a secret, so such a witness is never stored.
	Header http.Header `json:"-"`
}

func (w Witness) String() string {
	if w.Header == nil {
		return string(w.URL)
	}
	return withoutQuery(w.URL)
}

func withoutQuery(u weburl.URL) string {
	address, _, _ := strings.Cut(string(u), "?")
	return address
}

// A Moment is a place in the order of one History's events.
type Moment int

// A History is what one host has answered to a login, and says when and how that is checked. The zero value works.
type History struct {
	// Earlier are the witnesses that an earlier run left.
	Earlier []Witness
	// LastRefused is the latest that Refuse was given.
	LastRefused Witness

	read []Witness // the oldest first
	// refusals counts those since the last check, and passes the checks that found the login alive.
	refusals, passes int
	// now counts events, since a clock may give two the same time. lastRead is when a page was last read,
	// checked when a check last passed, and renewed when one last mended the login.
	now, lastRead, checked, renewed Moment
}

// Read notes a URL that was not refused.
func (h *History) Read(w Witness) {
	h.Unread(w.URL)
	h.now++
	h.read, h.lastRead = append(h.read, w), h.now
	h.read = h.read[max(len(h.read)-slices.Max(lookBack), 0):]
}

// Unread takes a URL from the witnesses.
func (h *History) Unread(u weburl.URL) {
	isIt := func(w Witness) bool { return w.URL == u }
	h.read, h.Earlier = slices.DeleteFunc(h.read, isIt), slices.DeleteFunc(h.Earlier, isIt)
}

// Refuse notes a refusal, and reports whether it must wait for a check. The rest of a series that has had its check need not.
func (h *History) Refuse(w Witness) (at Moment, mustWait bool) {
	h.Unread(w.URL)
	h.LastRefused = w
	h.refusals++
	h.now++
	return h.now, h.checked <= h.lastRead || h.IsCheckDue()
}

// IsCheckDue reports whether so many requests have been refused that no more should be made without a check.
func (h *History) IsCheckDue() bool {
	if !h.HasWitnesses() {
		return h.refusals >= seriesWithoutWitness
	}
	return h.refusals >= min(firstSeries<<min(h.passes, 8), longestSeries)
}

// Pass notes a check that found the login alive. isRenewed is set if the check itself has mended it.
func (h *History) Pass(isRenewed bool) {
	h.now++
	h.refusals, h.passes, h.checked = 0, h.passes+1, h.now
	if isRenewed {
		h.renewed = h.checked
	}
}

// HasPassedSince reports whether a check has found the login alive since a refusal.
func (h *History) HasPassedSince(refused Moment) bool { return h.checked > refused }

// IsIsolated reports whether a refusal needs no check: it was the only one, and pages were read after it.
func (h *History) IsIsolated(refused Moment) bool {
	return h.refusals == 1 && h.lastRead > refused
}

// IsRenewedSince reports whether a refusal may no longer hold.
func (h *History) IsRenewedSince(refused Moment) bool { return h.renewed > refused }

// HasWitnesses reports whether any page is known to have been readable.
func (h *History) HasWitnesses() bool { return len(h.read)+len(h.Earlier) > 0 }

// Witnesses returns the few URLs to ask for again, the latest first.
func (h *History) Witnesses() (chosen []Witness) {
	for i, age := range lookBack {
		if i == 0 && len(h.read) > 0 || i > 0 && len(h.read) > lookBack[i-1] {
			chosen = append(chosen, h.read[max(len(h.read)-age, 0)])
		}
	}
	if len(h.read) < enoughWitnesses {
		chosen = append(chosen, h.Earlier...)
	}
	return chosen[:min(len(chosen), len(lookBack))]
}

// Storable returns the witnesses to leave for a later run.
func (h *History) Storable() []Witness {
	return slices.DeleteFunc(h.Witnesses(), func(w Witness) bool { return w.Header != nil })
}
