package render

import (
	"context"
	_ "embed"
	"errors"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

const (
	// A tab is replaced after pagesPerTab pages, with all that its process has gathered.
	pagesPerTab = 200
	// Left alone, a tab keeps dead pages by the hundred megabytes.
	pagesPerSweep = 15
	// A page that does not answer within grace, once its time is up, has a script that never yields.
	grace = 3 * time.Second
)

var (
	//go:embed confine.js
	confineScript string
	//go:embed settle.js
	settleScript string
	//go:embed explore.js
	exploreScript string

	errTabCrashed = errors.New("its tab died")
)

// A tab shows the pages of one agent, one after another. Between two pages it is empty, and refuses every request.
type tab struct {
	ctx     context.Context // ends if the tab crashes
	crash   context.CancelCauseFunc
	close   func()
	agent   string
	profile *profile
	origin  string // of the last page
	pages   int
	stuck   bool
	current atomic.Pointer[visit]
}

func openTab(root context.Context, agent string, profile *profile) (*tab, error) {
	t := &tab{agent: agent, profile: profile}
	ctx, closeTab := chromedp.NewContext(root,
		chromedp.WithExistingBrowserContext(profile.id), chromedp.WithRuntimeDisabled(), chromedp.WithListener(t.hear))
	t.ctx, t.crash = context.WithCancelCause(ctx)
	t.close = closeTab
	// A tab whose process dies answers no more, and only closing it ends the calls that wait for it.
	defer context.AfterFunc(t.ctx, closeTab)()
	if err := chromedp.Do(ctx); err != nil {
		t.close()
		return nil, err
	}
	err := errors.Join(
		// chromedp would follow the whole DOM, and the browser would keep every reply, for nobody.
		send(ctx, css.Disable, cdp.Empty{}),
		send(ctx, dom.Disable, cdp.Empty{}),
		send(ctx, log.Disable, cdp.Empty{}),
		send(ctx, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1))}),
		send(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: confineScript + settleScript + exploreScript}),
		send(ctx, fetch.Enable, fetch.EnableParams{}),
	)
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// hear must not wait: it runs in the loop that reads the tab's messages.
func (t *tab) hear(event any) {
	v := t.current.Load()
	switch event := event.(type) {
	case *inspector.EventTargetCrashed, *inspector.EventDetached:
		t.crash(errTabCrashed)
	case *fetch.EventRequestPaused:
		if v == nil {
			go t.answer(event, refusal)
		} else {
			go t.answer(event, v.route(event))
		}
	default:
		if v != nil {
			v.hear(event)
		}
	}
}

// answer lets a paused request go on with a reply, or fail. It never goes to the browser's network.
func (t *tab) answer(paused *fetch.EventRequestPaused, get source) {
	response, err := get()
	if err == nil {
		err = send(t.ctx, fetch.FulfillRequest, fulfilment(paused.RequestID, response))
	}
	if err == nil {
		return
	}
	reason := network.ErrorReasonBlockedByClient
	if paused.ResourceType == network.ResourceTypeDocument {
		reason = network.ErrorReasonAborted // Any other would put an error page in the frame.
	}
	// If this fails too, the request is gone already.
	_ = send(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: reason})
}

func (t *tab) render(ctx context.Context, p rendering.Page, files *fileCache) (rendering.Result, error) {
	work, cancel := context.WithCancel(t.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	t.pages++
	v := newVisit(ctx, p, files, t.profile.enter(t.ctx, p))
	defer v.cookies.leave()
	t.current.Store(v)
	err := v.run(work)
	t.current.Store(nil)
	result := v.end()

	t.stuck = err != nil || v.traffic.timeUp.Err() != nil
	if work.Err() != nil {
		return rendering.Result{}, context.Cause(work)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, chromedp.ErrTargetDetached) {
		return rendering.Result{}, err
	}
	if err != nil {
		result.Incomplete = err.Error()
	}
	return result, nil
}

// clear ends the page, and reports whether the tab can take another.
// Going to about:blank would do it too, but would cost a new process for each page.
func (t *tab) clear() bool {
	if t.stuck || t.pages >= pagesPerTab {
		return false
	}
	ctx, cancel := context.WithTimeout(t.ctx, grace)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("__mannerbotEnd()"))
	if err == nil && t.pages%pagesPerSweep == 0 {
		err = errors.Join(send(ctx, page.ResetNavigationHistory, cdp.Empty{}), send(ctx, heapprofiler.CollectGarbage, cdp.Empty{}))
	}
	return err == nil
}

// send runs a command whose result is of no interest.
func send[P, R any](ctx context.Context, command cdp.Command[P, R], params P) error {
	_, err := chromedp.Call(ctx, command, params)
	return err
}
