package render

import (
	"context"
	"errors"
	"slices"
	"strings"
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
	ctx, cancel := context.WithTimeout(p.root, 10*time.Second)
	defer cancel()
	if err := chromedp.Cancel(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil // A slow one is killed, and its profile is removed all the same.
}

func (p *process) render(ctx context.Context, page rendering.Page, files *fileCache) (rendering.Result, error) {
	host := hostOf(page.URL)
	t, err := p.take(page.Agent, host)
	if err != nil {
		p.kill() // A browser that cannot open a tab is of no more use.
		return rendering.Result{}, err
	}
	defer p.giveBack(t)
	t.host = host
	return t.render(ctx, page, files)
}

func (p *process) take(agent, host string) (*tab, error) {
	defer time.AfterFunc(hungAfter, p.kill).Stop()
	t := p.takeIdle(agent, host)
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

// takeIdle prefers the tab that last showed the host, since a change of site costs a new process. It returns nil if a new tab fits.
func (p *process) takeIdle(agent, host string) *tab {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working++
	i := slices.IndexFunc(p.idle, func(t *tab) bool { return t.agent == agent && t.host == host })
	if i < 0 && p.working+len(p.idle) <= p.maxTabs {
		return nil
	}
	i = max(i, 0)
	t := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return t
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
	p.mu.Lock()
	defer p.mu.Unlock()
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

func hostOf(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}
