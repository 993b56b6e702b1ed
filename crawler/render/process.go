package render

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// leastPatience is what a busy machine may need to open a tab, however short a page's time is.
const leastPatience = 10 * time.Second

// A process is one run of the browser. Its tabs, idle or at work, are at most maxTabs, if at most that many call render at once.
type process struct {
	root       context.Context // ends when the browser does
	kill, wait func()
	folder     string // all that it writes
	maxTabs    int

	mu       sync.Mutex
	profiles map[string]*profile // by agent
	idle     []*tab              // the oldest first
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

// stop asks the browser to leave, since the helpers of one that is killed may go on writing files. A slow one is killed all the same.
func (p *process) stop() error {
	if p.alive() {
		ctx, cancel := context.WithTimeout(p.root, 10*time.Second)
		defer cancel()
		_ = chromedp.Cancel(ctx)
	}
	return p.discard()
}

// discard kills the browser, and removes its folder.
func (p *process) discard() (err error) {
	p.kill()
	p.wait()
	for range 20 {
		if err = os.RemoveAll(p.folder); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond) // Its helpers end a moment after it.
	}
	return err
}

func (p *process) render(ctx context.Context, page rendering.Page, files *fileCache) (rendering.Result, error) {
	origin := weburl.URL(page.URL).Origin()
	// A browser that takes this long over a step of its own, with no script involved, has hung.
	watchdog := time.AfterFunc(max(page.Timeout, leastPatience), p.kill)
	t, err := p.take(page.Agent, origin)
	watchdog.Stop()
	defer p.giveBack(t)
	if err != nil {
		return rendering.Result{}, err
	}
	t.origin = origin
	return t.render(ctx, page, files)
}

// take returns a tab for the agent. giveBack must follow, even after an error.
func (p *process) take(agent, origin string) (*tab, error) {
	t := p.takeIdle(agent, origin)
	if t != nil && t.agent == agent && t.ctx.Err() == nil {
		return t, nil
	}
	if t != nil {
		t.close()
	}
	profile, err := p.profile(agent)
	if err != nil {
		return nil, err
	}
	return openTab(p.root, agent, profile)
}

// takeIdle prefers the tab that last showed the origin, since a change of site costs a new process. It returns nil if a new tab fits.
func (p *process) takeIdle(agent, origin string) *tab {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working++
	i := slices.IndexFunc(p.idle, func(t *tab) bool { return t.agent == agent && t.origin == origin })
	if i < 0 && p.working+len(p.idle) <= p.maxTabs {
		return nil
	}
	i = max(i, 0)
	t := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return t
}

func (p *process) giveBack(t *tab) {
	reusable := t != nil && t.clear()
	if t != nil && !reusable {
		t.close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working--
	if reusable {
		p.idle = append(p.idle, t)
	}
}

func (p *process) profile(agent string) (*profile, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.profiles[agent]; known != nil {
		return known, nil
	}
	created, err := chromedp.CallBrowser(p.root, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return nil, err
	}
	p.profiles[agent] = &profile{id: created.BrowserContextID, sites: map[string]*siteCookies{}}
	return p.profiles[agent], nil
}
