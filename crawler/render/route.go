package render

import (
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/rendering"
)

// These bound what one page can cost a site. Each hop of a redirect counts.
const (
	maxFiles = 500
	maxCalls = 100
	// The same call is sent maxRepeats times. After that the page is polling, and gets the last answer again.
	maxRepeats = 3
)

// A source gives the answer to a paused request. It may wait.
type source func() (rendering.Response, error)

var errRefused = errors.New("refused")

func refusal() (rendering.Response, error) { return rendering.Response{}, errRefused }

func ready(response rendering.Response) source {
	return func() (rendering.Response, error) { return response, nil }
}

// A tally counts a page's requests.
type tally struct {
	files, calls int
	announced    map[string]bool
	repeats      map[string]int
	lastAnswers  map[string]source
}

func newTally() tally {
	return tally{announced: map[string]bool{}, repeats: map[string]int{}, lastAnswers: map[string]source{}}
}

// isNews reports whether a request may bring the page something new, so that the page is not yet at rest.
func (t *tally) isNews(request *network.Request, resource network.ResourceType) bool {
	kind := kindOf(request, resource)
	wanted := kind == file && t.files < maxFiles || kind == call && t.calls < maxCalls
	if !wanted || t.announced[request.URL] {
		return false
	}
	t.announced[request.URL] = true
	return true
}

// route decides where the answer to a request comes from. It does not wait.
func (v *visit) route(paused *fetch.EventRequestPaused) source {
	if v.mainFrame == "" {
		if paused.ResourceType != network.ResourceTypeDocument {
			return refusal // It is left over from the tab's last page.
		}
		v.mainFrame, v.loader = paused.FrameID, cdp.LoaderID(paused.NetworkID)
		return ready(document(v.page.Response))
	}
	switch kindOf(paused.Request, paused.ResourceType) {
	case file:
		return v.routeFile(requestOf(paused.Request))
	case call:
		return v.routeCall(requestOf(paused.Request))
	case preflight:
		return ready(permission(requestOf(paused.Request)))
	case write:
		v.fallShort("a %s request to %s was not sent", paused.Request.Method, paused.Request.URL)
	}
	return refusal
}

func (v *visit) routeFile(request rendering.Request) source {
	v.tally.files++
	if v.tally.files > maxFiles {
		return v.tooMany(maxFiles, "scripts and stylesheets")
	}
	return v.watched(file, request.URL, func() (rendering.Response, error) {
		return v.files.get(v.fetchCtx, v.page.Agent, request, v.page.Fetch)
	})
}

func (v *visit) routeCall(request rendering.Request) source {
	v.tally.calls++
	if v.tally.calls > maxCalls {
		return v.tooMany(maxCalls, "calls")
	}
	key := fmt.Sprintf("%s %s %v %s", request.Method, request.URL, request.Header, request.Body)
	if last := v.tally.lastAnswers[key]; last != nil {
		return last
	}
	get := v.watched(call, request.URL, func() (rendering.Response, error) { return v.page.Fetch(v.fetchCtx, request) })
	v.tally.repeats[key]++
	if v.tally.repeats[key] == maxRepeats {
		get = sync.OnceValues(get)
		v.tally.lastAnswers[key] = get
	}
	return get
}

func (v *visit) tooMany(limit int, what string) source {
	v.fallShort("the page asked for more than %d %s", limit, what)
	v.spent.Store(true)
	v.traffic.endLull()
	return refusal
}

// watched stops the page's clock while get runs, and notes what the page did not get.
func (v *visit) watched(kind kind, url string, get source) source {
	return func() (rendering.Response, error) {
		if !v.traffic.beginFetch() {
			return refusal()
		}
		defer v.traffic.endFetch()
		response, err := get()
		switch {
		case errors.Is(err, rendering.ErrBlocked):
			v.noteBlocked(url)
		case err != nil:
			v.fallShort("%s could not be fetched: %v", url, err)
		case pace.IsFault(response.Status), kind == file && response.Status >= http.StatusBadRequest:
			v.fallShort("%s answered %d", url, response.Status)
		}
		if errors.Is(err, rendering.ErrPassing) || pace.IsFault(response.Status) {
			v.noteFaulty(url)
		}
		return response, err
	}
}
