package render

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

// A browser that takes longer than hungAfter over a step of its own, with no page's script involved, is given up.
const hungAfter = time.Minute

// A process is one run of the browser. Its tabs, idle or at work, are at most maxTabs, if at most that many call render at once.
type process struct {
	root       context.Context // ends when the browser does
	kill, wait func()
	maxTabs    int

	mu       sync.Mutex
	profiles map[string]cdp.BrowserContextID // each agent's cookies and storage
	idle     []*tab                          // the oldest first
	working  int
}

func (p *process) alive() bool {
	select {
	case <-chromedp.FromContext(p.root).Browser.LostConnection:
		return false
	default:
		return p.root.Err() == nil
	}
}

// stop asks the browser to leave, since one that is killed leaves files behind.
func (p *process) stop() error {
	defer p.wait()
	defer p.kill()
	if !p.alive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(p.root, 5*time.Second)
	defer cancel()
	return chromedp.Cancel(ctx)
}

func (p *process) render(ctx context.Context, page rendering.Page, files *fileCache) (rendering.Result, error) {
	t, err := p.take(page.Agent)
	if err != nil {
		p.kill() // A browser that cannot open a tab is of no more use.
		return rendering.Result{}, err
	}
	defer p.giveBack(t)
	return t.render(ctx, page, files)
}

// take returns an idle tab of the agent, or else a new one.
func (p *process) take(agent string) (*tab, error) {
	defer time.AfterFunc(hungAfter, p.kill).Stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working++
	for i, t := range slices.Backward(p.idle) {
		if t.agent == agent {
			p.idle = slices.Delete(p.idle, i, i+1)
			return t, nil
		}
	}
	if len(p.idle) > 0 && p.working+len(p.idle) > p.maxTabs {
		p.idle[0].close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	profile, err := p.profile(agent)
	if err != nil {
		return nil, err
	}
	return openTab(p.root, agent, profile)
}

func (p *process) giveBack(t *tab) {
	reusable := t.clear()
	if !reusable {
		t.close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working--
	if reusable {
		p.idle = append(p.idle, t)
	}
}

func (p *process) profile(agent string) (cdp.BrowserContextID, error) {
	if id, ok := p.profiles[agent]; ok {
		return id, nil
	}
	created, err := chromedp.CallBrowser(p.root, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return "", err
	}
	p.profiles[agent] = created.BrowserContextID
	return created.BrowserContextID, nil
}
