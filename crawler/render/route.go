package render

import (
	"context"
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
	urls         map[network.RequestID]string // of the requests that were news
	repeats      map[string]int
	lastAnswers  map[string]source
}

func newTally() tally {
	return tally{
		announced: map[string]bool{}, urls: map[network.RequestID]string{}, repeats: map[string]int{}, lastAnswers: map[string]source{},
	}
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
	case prefetch:
		v.note(func(r *rendering.Result) { r.Prefetched = append(r.Prefetched, paused.Request.URL) })
	case write:
		v.fallShort("a %s request to %s was not sent", intendedMethod(paused.Request), paused.Request.URL)
	}
	return refusal
}

func (v *visit) routeFile(request rendering.Request) source {
	v.tally.files++
	if v.tally.files > maxFiles {
		return v.tooMany(maxFiles, "scripts and stylesheets")
	}
	return v.watched(file, request.URL, func() (rendering.Response, error) {
		return v.files.get(v.fetchCtx, v.page.Agent, request, v.fetch)
	})
}

func (v *visit) routeCall(request rendering.Request) source {
	v.tally.calls++
	if v.tally.calls > maxCalls {
		return v.tooMany(maxCalls, "calls")
	}
	key := fmt.Sprintf("%s %s %v %s %t", request.Method, request.URL, request.Header, request.Body, request.Anonymous)
	if last := v.tally.lastAnswers[key]; last != nil {
		return last
	}
	get := v.watched(call, request.URL, func() (rendering.Response, error) { return v.fetch(v.fetchCtx, request) })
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
		failure := rendering.Failure{
			URL: url, Status: response.Status, IsPassing: errors.Is(err, rendering.ErrPassing) || pace.IsFault(response.Status),
		}
		switch {
		case errors.Is(err, rendering.ErrBlocked):
			v.note(func(r *rendering.Result) { r.Blocked = append(r.Blocked, url) })
		case err != nil:
			failure.Why = fmt.Sprintf("%s could not be fetched: %v", url, err)
			v.noteFailure(failure, true)
		case response.Status >= http.StatusBadRequest:
			failure.Why = fmt.Sprintf("%s answered %d", url, response.Status)
			// Many pages expect a call to be refused, such as one that asks who is logged in.
			v.noteFailure(failure, kind == file || failure.IsPassing)
		case kind == call && isStream(response.Header):
			return refusal()
		}
		return response, err
	}
}

// fetch sends a request with the cookies that scripts have set by now, and shows them those of its reply.
func (v *visit) fetch(ctx context.Context, request rendering.Request) (rendering.Response, error) {
	if request.Anonymous {
		return v.page.Fetch(ctx, request)
	}
	if err := v.cookies.sync(ctx); err != nil {
		return rendering.Response{}, err
	}
	response, err := v.page.Fetch(ctx, request)
	if err == nil && response.Header["Set-Cookie"] != nil {
		err = v.cookies.sync(ctx)
	}
	return response, err
}
