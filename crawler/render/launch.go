package render

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
)

// noNetwork leaves nowhere to go for whatever the Fetch domain does not pause, such as a socket or a preconnect.
// All must use a proxy, loopback too, and no name resolves: not the proxy's, and not one that is an IP address.
var noNetwork = []string{
	"proxy-server=http://nowhere.invalid",
	"proxy-bypass-list=<-loopback>",
	"host-resolver-rules=MAP * ^NOTFOUND, MAP * ~NOTFOUND", // Older browsers know only the second spelling.
	"webrtc-ip-handling-policy=disable_non_proxied_udp",
	"force-webrtc-ip-handling-policy=disable_non_proxied_udp", // The same, as the headless shell spells it.
	"disable-quic", "no-pings", "block-new-web-contents",
	"disable-background-networking", "disable-component-update", "disable-domain-reliability", "disable-sync",
}

var unattended = []string{
	"headless", "window-size=1280,1024", "hide-scrollbars", "mute-audio", "disable-gpu", "disable-dev-shm-usage",
	"no-first-run", "no-default-browser-check", "enable-automation", "deny-permission-prompts", "password-store=basic", "use-mock-keychain",
	"disable-extensions", "disable-default-apps", "disable-component-extensions-with-background-pages", "disable-breakpad",
	"disable-hang-monitor", "disable-background-timer-throttling", "disable-backgrounding-occluded-windows",
	"disable-renderer-backgrounding",
	"disable-features=" + strings.Join([]string{
		// These would use the network, or ask for another URL than the page's.
		"MediaRouter", "WebRtcHideLocalIpsWithMdns", "OptimizationHints", "Translate", "AutofillServerCommunication", "Prerender2",
		"NetworkTimeServiceQuerying", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable",
		// This is a beacon, which would be sent as a call of the tab's next page.
		"FetchLaterAPI",
		// With this, a page that spins would stop the other tabs of its site.
		"ProcessPerSiteUpToMainFrameThreshold",
		// These cost time and memory for each page, and serve only a person at a window.
		"BackForwardCache", "ProactivelySwapBrowsingInstance", "RenderDocument", "PaintHolding",
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
	}, ","),
}

// launch starts a browser. ctx bounds only the start.
func launch(ctx context.Context, program string, tabs int, noSandbox bool) (*process, error) {
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Flag("no-sandbox", noSandbox), ownProcessGroup}
	for _, flag := range slices.Concat(noNetwork, unattended) {
		name, value, hasValue := strings.Cut(flag, "=")
		if hasValue {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	life, kill := context.WithCancel(context.Background())
	allocator, wait := chromedp.NewExecAllocator(life, options...)
	root, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {})) // It ends with the allocator.
	defer context.AfterFunc(ctx, kill)()
	if err := chromedp.Do(root); err != nil {
		kill()
		wait()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, &startError{program: program, cause: err}
	}
	return &process{root: root, kill: kill, wait: wait, maxTabs: tabs, profiles: map[string]cdp.BrowserContextID{}}, nil
}

// A startError has in its cause all that the program printed.
type startError struct {
	program string
	cause   error
}

func (e *startError) Error() string {
	return fmt.Sprintf("%s did not start as Chromium or Chrome would; name another program, or %s: %.1000s",
		e.program, howToInstall(), strings.TrimRight(e.cause.Error(), ":\n"))
}

// sandboxFailed goes by the browser's last words, since only the browser knows what its sandbox needs of the system.
func sandboxFailed(err error) bool {
	failure, ok := errors.AsType[*startError](err)
	return ok && sandboxComplaint.MatchString(failure.cause.Error())
}

var sandboxComplaint = regexp.MustCompile(`--no-sandbox|SUID sandbox|Failed to move to new namespace`)
