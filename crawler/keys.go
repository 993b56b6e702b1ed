package crawler

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A page's key is its URL's. Other entries put a word and a space before that, which no URL has.
const (
	// Sites often forbid session ids in robots.txt. A URL that has one therefore waits under a key of its own until it has been
	// judged: if it were blocked under the page's key, it would hide the page from the links that spell it without the id.
	sessionPrefix = "session "
	// secondBestPrefix is for a link that must not hide the page from a better one: see loginGuard.
	secondBestPrefix = "second "
	// mergePrefix and requestPrefix are followed by a request's id.
	mergePrefix, requestPrefix = "claim ", "request "
	requestIDLength            = 32
)

// keys turns URLs into entries. It never changes.
type keys struct {
	job *stored.Settings
	// hasCollector is set if a colly bot chooses what is followed.
	hasCollector bool
}

// queueOf returns the name under which a URL's host is queued and paced.
func (k *keys) queueOf(u weburl.URL) string {
	if k.job.PaceByDomain {
		return weburl.Domain(u.Host())
	}
	return u.Host()
}

// clean returns a URL without the parameters that the user ignores.
func (k *keys) clean(u weburl.URL) weburl.URL { return k.job.Clean(u) }

// entry returns the entry for a page, with a task that is already encoded.
func (k *keys) entry(u weburl.URL, depth int, task []byte) frontier.Entry {
	// What is beyond the limit is never fetched, so its start is enough.
	u = k.clean(u)
	u = u[:min(len(u), weburl.MaxLength+1)]
	key := u.Key()
	if u.HasSessionID(key) {
		key = sessionPrefix + key
	}
	return frontier.Entry{Key: key, Host: k.queueOf(u), URL: string(u), Depth: depth, Data: task}
}

// entryFor returns the entry for any task. Only a GET without a body shares its key with the links to its URL.
func (k *keys) entryFor(u weburl.URL, depth int, task stored.Task) frontier.Entry {
	entry := k.entry(u, depth, stored.Encode(task))
	entry.Key += task.Route
	if !isPlainGet(task.Request) {
		entry.Key = requestKey(entry.Key, task.Request)
	}
	return entry
}

func isPlainGet(request *stored.Request) bool {
	return request == nil || request.Method == "" && len(request.Body) == 0
}

// requestKey returns the key of a request that has an entry of its own.
func requestKey(key string, request *stored.Request) string {
	return requestPrefix + requestID(request) + " " + strings.TrimPrefix(key, sessionPrefix)
}

// requestID tells apart the requests for one URL. Headers and data are no part of it.
func requestID(request *stored.Request) string {
	var identity stored.Request
	if request != nil {
		identity = stored.Request{Method: request.Method, Body: request.Body, Label: request.Label, SaveAs: request.SaveAs}
	}
	sum := sha256.Sum256(stored.Encode(identity))
	return hex.EncodeToString(sum[:requestIDLength/2])
}

func mergeKey(key string, request *stored.Request) string {
	return mergePrefix + requestID(request) + " " + key
}

// mergeTargetKey returns the key that a merge is for. Any other key comes back as it is.
func mergeTargetKey(key string) (target string, isMerge bool) {
	if !strings.HasPrefix(key, mergePrefix) {
		return key, false
	}
	return key[len(mergePrefix)+requestIDLength+1:], true
}

func isURLKey(key string) bool { return !strings.Contains(key, " ") }

func hasSessionKey(entry frontier.Entry) bool { return strings.HasPrefix(entry.Key, sessionPrefix) }

// pageKey returns the key that an entry has, or will have once it is judged.
func pageKey(entry frontier.Entry) string { return strings.TrimPrefix(entry.Key, sessionPrefix) }

// moveToPageKey queues the entry under its page's key, unless another spelling has that already.
func (k *keys) moveToPageKey(v *visit) {
	own := v.entry
	own.Key, own.Previous = pageKey(own), nil
	k.enqueue(&v.result, own, v.task)
	v.ending = removed
}
