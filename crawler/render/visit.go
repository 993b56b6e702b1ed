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
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

const (
	defaultTimeout = 30 * time.Second
	maxNavigations = 1000
	maxDOM         = 32 << 20 // characters
)

//go:embed snapshot.js
var snapshotScript string

// A visit is one page's stay in a tab.
type visit struct {
	page    rendering.Page
	files   *fileCache
	traffic *traffic
	spent   atomic.Bool // whether it has gone past a limit on requests

	fetchCtx   context.Context
	endFetches context.CancelFunc

	// These belong to the loop that reads the tab's messages.
	mainFrame cdp.FrameID // empty until the page has been handed over
	loader    cdp.LoaderID
	tally     tally

	mu     sync.Mutex
	result rendering.Result
}

func newVisit(ctx context.Context, p rendering.Page, files *fileCache) *visit {
	p.Timeout = cmp.Or(p.Timeout, defaultTimeout)
	v := &visit{page: p, files: files, traffic: newTraffic(p.Timeout), tally: newTally()}
	v.fetchCtx, v.endFetches = context.WithCancel(ctx)
	return v
}

// run shows the page and reads it. Unless the tab has died, its error is a clause that says why there is no DOM.
func (v *visit) run(ctx context.Context) error {
	own, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(v.traffic.timeUp, cancel)()

	patience := max(v.page.Timeout, grace)
	frame, err := v.show(own)
	if err == nil {
		err = v.awaitRest(own)
	}
	if err != nil && v.traffic.timeUp.Err() != nil {
		if frame == "" {
			return fmt.Errorf("the browser did not open the page within %v", v.page.Timeout)
		}
		v.fallShort("the page was still busy after %v", v.page.Timeout)
		patience, err = grace, nil
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err = v.read(ctx, frame)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("a script was still running after %v", v.page.Timeout)
	case err != nil:
		return fmt.Errorf("the browser could not show the page: %w", err)
	}
	return nil
}

func (v *visit) show(ctx context.Context) (cdp.FrameID, error) {
	if err := send(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: v.page.UserAgent}); err != nil {
		return "", err
	}
	if strings.Contains(v.page.URL, "#") {
		// If the tab's last page differed only in its fragment, the browser would merely scroll.
		if err := send(ctx, page.Navigate, page.NavigateParams{URL: "about:blank"}); err != nil {
			return "", err
		}
	}
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: v.page.URL})
	if err == nil && navigation.ErrorText != "" {
		err = errors.New(navigation.ErrorText)
	}
	return navigation.FrameID, err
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

func (v *visit) read(ctx context.Context, frame cdp.FrameID) error {
	notes, err := chromedp.Run(ctx, chromedp.Evaluate[[2]string]("[__mannerbotNavigations(), __mannerbotStoppedPoll()]"))
	if err != nil {
		return err
	}
	navigations, stoppedPoll := notes[0], notes[1]
	for url := range strings.SplitSeq(navigations, "\n") {
		v.noteNavigation(url)
	}
	if stoppedPoll != "" {
		v.fallShort("a timer kept asking for more, and was stopped after %.200s", stoppedPoll)
	}
	// In a world of its own, the snapshot is safe from what the page's scripts have redefined. With a name, the tab makes only one.
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: "mannerbot"})
	if err != nil {
		return err
	}
	inWorld := func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID }
	html, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("(%s)(%d)", snapshotScript, maxDOM), inWorld))
	if err != nil {
		return err
	}
	if html == "" {
		return fmt.Errorf("its scripts made it larger than %d MiB", maxDOM>>20)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.result.DOM = []byte(html)
	return nil
}

// end returns the result, when no call of Fetch is under way.
func (v *visit) end() rendering.Result {
	v.mu.Lock()
	result := v.result // Taken first, since the fetches that are cut short now are no fault of the page.
	v.result = rendering.Result{}
	v.mu.Unlock()
	v.endFetches()
	v.traffic.end()
	slices.Sort(result.Blocked)
	result.Blocked = slices.Compact(result.Blocked)
	return result
}

// hear follows the page's own account of its requests. Unlike a paused request, that arrives in order with the answers of its scripts.
func (v *visit) hear(event any) {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		// The end of another loader's request, such as a worker's, may never be told here.
		if v.loader != "" && event.LoaderID == v.loader && v.tally.isNews(event.Request, event.Type) {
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

func (v *visit) noteBlocked(url string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.result.Blocked = append(v.result.Blocked, url)
}

func (v *visit) noteFaulty(url string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.result.Faulty = append(v.result.Faulty, url)
}

// fallShort notes why the page may not be whole. The first reason stands.
func (v *visit) fallShort(format string, args ...any) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.result.Incomplete = cmp.Or(v.result.Incomplete, fmt.Sprintf(format, args...))
}
