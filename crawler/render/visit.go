package render

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

const (
	maxNavigations = 1000
	maxDOM         = 32 << 20 // characters
)

//go:embed snapshot.js
var snapshotScript string

// A visit is one page's stay in a tab.
type visit struct {
	page    rendering.Page
	files   *fileCache
	cookies *pageCookies
	traffic *traffic
	spent   atomic.Bool // whether it has gone past a limit on requests

	frame   cdp.FrameID // empty until the page is shown
	fullest []byte      // the DOM before a click that took content away

	fetchCtx   context.Context
	endFetches context.CancelFunc

	// These belong to the loop that reads the tab's messages.
	mainFrame cdp.FrameID // empty until the page has been handed over
	loader    cdp.LoaderID
	tally     tally

	mu     sync.Mutex
	result rendering.Result
}

func newVisit(ctx context.Context, p rendering.Page, files *fileCache, cookies *pageCookies) *visit {
	v := &visit{page: p, files: files, cookies: cookies, traffic: newTraffic(p.Timeout), tally: newTally()}
	v.fetchCtx, v.endFetches = context.WithCancel(ctx)
	return v
}

// run shows the page and reads it. Unless the tab has died, its error is a clause that says why there is no DOM.
func (v *visit) run(ctx context.Context) error {
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(v.traffic.timeUp, cancel)()

	patience := max(v.page.Timeout, grace)
	err := v.show(own)
	if err == nil {
		err = v.awaitRest(own)
	}
	if err == nil {
		err = v.explore(own)
	}
	if err != nil && v.traffic.timeUp.Err() != nil {
		if v.frame == "" {
			return fmt.Errorf("the browser did not open the page within %v", v.page.Timeout)
		}
		v.fallShort("the page was still busy after %v", v.page.Timeout)
		patience, err = grace, nil
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err = v.read(ctx)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("a script was still running after %v", v.page.Timeout)
	case err != nil:
		return fmt.Errorf("the browser could not show the page: %w", err)
	}
	return nil
}

func (v *visit) show(ctx context.Context) error {
	if err := send(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: v.page.UserAgent}); err != nil {
		return err
	}
	if strings.Contains(v.page.URL, "#") {
		// If the tab's last page differed only in its fragment, the browser would merely scroll.
		if err := send(ctx, page.Navigate, page.NavigateParams{URL: "about:blank"}); err != nil {
			return err
		}
	}
	if err := v.cookies.sync(ctx); err != nil {
		return err
	}
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: v.page.URL})
	if err == nil && navigation.ErrorText != "" {
		err = errors.New(navigation.ErrorText)
	}
	v.frame = navigation.FrameID
	return err
}

// awaitRest returns once the page's timers and tasks have run out within one lull in its requests.
// A page that has used up its requests may go on asking, and never rest. It gets only a moment to draw what it has.
func (v *visit) awaitRest(ctx context.Context) error {
	settle := chromedp.Evaluate[bool]("__mannerbotSettle()", chromedp.EvalAwaitPromise)
	for {
		lull, err := v.traffic.awaitLull(ctx)
		if err != nil {
			return err
		}
		if v.spent.Load() {
			moment, cancel := context.WithTimeout(ctx, grace)
			_, _ = chromedp.Run(moment, settle) // A dead tab shows when it is read.
			cancel()
			return nil
		}
		scripted, err := chromedp.Run(lull, settle)
		if lull.Err() != nil {
			continue
		}
		if err == nil && !scripted {
			return errors.New("its Content-Security-Policy forbids scripts")
		}
		return err
	}
}

// read takes what the page has done, and what it shows.
func (v *visit) read(ctx context.Context) error {
	type notes struct {
		Navigations, Prefetched, Error, StoppedPoll string // lists have a URL to a line
		Reloads                                     bool
	}
	said, err := chromedp.Run(ctx, chromedp.Evaluate[notes]("({...__mannerbotNotes(), StoppedPoll: __mannerbotStoppedPoll()})"))
	if err != nil {
		return err
	}
	if err := v.cookies.sync(ctx); err != nil {
		return err
	}
	for url := range strings.SplitSeq(said.Navigations, "\n") {
		v.noteNavigation(url)
	}
	if said.StoppedPoll != "" {
		v.fallShort("a timer kept asking for more, and was stopped after %.200s", said.StoppedPoll)
	}
	dom := v.fullest
	if dom == nil {
		dom, err = v.snapshot(ctx)
	}
	v.note(func(r *rendering.Result) {
		r.DOM, r.ScriptError, r.Reloads, r.HasSetCookie = dom, said.Error, said.Reloads, v.cookies.haveChanged()
		r.Prefetched = append(r.Prefetched, strings.Fields(said.Prefetched)...)
	})
	return err
}

func (v *visit) snapshot(ctx context.Context) ([]byte, error) {
	// In a world of its own, the snapshot is safe from what the page's scripts have redefined. With a name, the tab makes only one.
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: v.frame, WorldName: "mannerbot"})
	if err != nil {
		return nil, err
	}
	inWorld := func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID }
	html, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("(%s)(%d)", snapshotScript, maxDOM), inWorld))
	if err != nil {
		return nil, err
	}
	if html == "" {
		return nil, fmt.Errorf("its scripts made it larger than %d MiB", maxDOM>>20)
	}
	return []byte(html), nil
}

// end returns the result, when no call of Fetch is under way.
func (v *visit) end() rendering.Result {
	v.mu.Lock()
	result := v.result // Taken first, since the fetches that are cut short now are no fault of the page.
	v.result = rendering.Result{}
	v.mu.Unlock()
	v.endFetches()
	v.traffic.end()
	for _, urls := range []*[]string{&result.Blocked, &result.Prefetched} {
		slices.Sort(*urls)
		*urls = slices.Compact(*urls)
	}
	return result
}

// hear follows the page's own account of its requests. Unlike a paused request, that arrives in order with the answers of its scripts.
func (v *visit) hear(event any) {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		// The end of another loader's request, such as a worker's, may never be told here.
		if v.loader != "" && event.LoaderID == v.loader && v.tally.isNews(event.Request, event.Type) {
			v.tally.urls[event.RequestID] = event.Request.URL
			v.traffic.await(event.RequestID)
		}
	case *network.EventResponseReceived:
		// A body that no script reads may never finish. settle.js waits for one that is read.
		if event.Type == network.ResourceTypeFetch {
			v.traffic.arrive(event.RequestID)
		}
	case *network.EventLoadingFinished:
		v.traffic.arrive(event.RequestID)
	case *network.EventLoadingFailed:
		if url := v.tally.urls[event.RequestID]; url != "" && event.CorsErrorStatus != nil {
			v.noteFailure(rendering.Failure{URL: url, Why: url + " does not let this page read it (CORS)"}, false)
		}
		v.traffic.arrive(event.RequestID)
	case *page.EventWindowOpen:
		v.noteNavigation(event.URL)
	case *page.EventFrameRequestedNavigation:
		// Only a page that the server has put in a sandbox gets this far, since confine.js cannot hold it back.
		if event.Reason == page.ClientNavigationReasonScriptInitiated && event.FrameID == v.mainFrame {
			v.noteNavigation(event.URL)
		}
	}
}

func (v *visit) noteNavigation(url string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !isWeb(url) || url == v.page.URL || slices.Contains(v.result.Navigations, url) {
		return
	}
	if len(v.result.Navigations) == maxNavigations {
		v.result.Incomplete = cmp.Or(v.result.Incomplete, fmt.Sprintf("the page tried to go to more than %d URLs", maxNavigations))
		return
	}
	v.result.Navigations = append(v.result.Navigations, url)
}

// noteFailure notes a request that failed, and that the page falls short by it if it is sure to.
func (v *visit) noteFailure(failure rendering.Failure, fallsShort bool) {
	v.note(func(r *rendering.Result) { r.Failed = append(r.Failed, failure) })
	if fallsShort {
		v.fallShort("%s", failure.Why)
	}
}

// fallShort notes why the page may not be whole. The first reason stands.
func (v *visit) fallShort(format string, args ...any) {
	v.note(func(r *rendering.Result) { r.Incomplete = cmp.Or(r.Incomplete, fmt.Sprintf(format, args...)) })
}

func (v *visit) note(change func(*rendering.Result)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change(&v.result)
}
