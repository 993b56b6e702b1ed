package crawler

import (
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
)

// Sites often forbid session ids in robots.txt. A URL that has one therefore waits under a key of its own until it has been
// judged: if it were blocked under the page's key, it would hide the page from the links that spell it without the id.
const unjudgedPrefix = "session "

func (v *visit) isUnjudged() bool { return strings.HasPrefix(v.entry.Key, unjudgedPrefix) }

// pageKey returns the key that an entry has, or will have once it is judged.
func pageKey(entry frontier.Entry) string { return strings.TrimPrefix(entry.Key, unjudgedPrefix) }

// takeOwnKey queues the entry under its page's key, unless another spelling has that already.
func (v *visit) takeOwnKey() {
	own := v.entry
	own.Key, own.Previous = pageKey(own), nil
	v.turn.add(frontier.Update{Done: []frontier.Finish{{Entry: v.entry}}, Found: []frontier.Entry{own}}, nil)
}
