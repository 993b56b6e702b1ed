package report

import "github.com/mannerbot/mannerbot/crawler/audit"

// A state is the one word for what a bot gets from a URL.
type state byte

// The states. Their values are their codes in the HTML report's data.
const (
	open        state = 'o'
	noindex     state = 'n'
	unreachable state = 'u'
	closed      state = 'b'
	refused     state = 'r'
	failed      state = 'f'
	unknown     state = '?'
)

var stateNames = map[state]string{
	open: "open", noindex: "noindex", unreachable: "unreachable", closed: "closed",
	refused: "refused", failed: "failed", unknown: "unknown",
}

// stateOf names the first thing that stands between the bots of a view and the URL with index i.
func stateOf(result *audit.Result, view *audit.View, i int) state {
	switch access := view.Access[i]; {
	case access.Blocked:
		return closed
	case !access.Allowed:
		return unknown
	case access.Refused:
		return refused
	case result.URLs[i].Kind == audit.Failure:
		return failed
	case view.TurnedAway, result.URLs[i].Unrequested:
		return unknown
	case access.NoIndex:
		return noindex
	case access.Unreachable:
		return unreachable
	}
	return open
}

// A tally counts pages by their state, and by what a draft does to them.
type tally struct {
	Clear, NoIndex, Unreachable, Closed, Refused, Unknown int
	Gains, Losses                                         int
}

// Open counts the pages that the bots may fetch.
func (t tally) Open() int { return t.Clear + t.NoIndex + t.Unreachable }

func (t *tally) count(result *audit.Result, view *audit.View, i int) {
	switch stateOf(result, view, i) {
	case open:
		t.Clear++
	case noindex:
		t.NoIndex++
	case unreachable:
		t.Unreachable++
	case closed:
		t.Closed++
	case refused:
		t.Refused++
	case unknown:
		t.Unknown++
	}
	switch access := view.Access[i]; {
	case access.Changed && access.Allowed:
		t.Gains++
	case access.Changed:
		t.Losses++
	}
}
