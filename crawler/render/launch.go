package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
)

const folderPrefix = "mannerbot-browser-"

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
	user := unprivilegedUser()
	p, err := launchAs(ctx, user, program, tabs, noSandbox)
	if _, isRefused := errors.AsType[*fs.PathError](err); isRefused && user != nil {
		if noSandbox {
			return launchAs(ctx, nil, program, tabs, noSandbox)
		}
		return nil, fmt.Errorf("%w: under root the browser must run as the user nobody, which failed: %w", ErrNoSandbox, err)
	}
	return p, err
}

// launchAs starts a browser as a user, or as this process's if that is nil.
func launchAs(ctx context.Context, user *account, program string, tabs int, noSandbox bool) (*process, error) {
	program, err := filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	folder, err := makeFolder(user)
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the browser: %w", err)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.UserDataDir(folder), chromedp.Flag("no-sandbox", noSandbox),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) { detach(cmd, user, folder) }),
	}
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
	p := &process{root: root, kill: kill, wait: wait, folder: folder, maxTabs: tabs, profiles: map[string]*profile{}}
	defer context.AfterFunc(ctx, kill)()
	if err := chromedp.Do(root); err != nil {
		_ = p.discard() // Why it did not start matters more.
		return nil, cmp.Or(ctx.Err(), startError(program, err))
	}
	return p, nil
}

var sandboxComplaint = regexp.MustCompile(`--no-sandbox|SUID sandbox|No usable sandbox|Failed to move to new namespace`)

// startError goes by the browser's last words, since only the browser knows what its sandbox needs of the system.
func startError(program string, cause error) error {
	if _, didNotRun := errors.AsType[*fs.PathError](cause); didNotRun {
		return fmt.Errorf("cannot run the browser: %w", cause)
	}
	if sandboxComplaint.MatchString(cause.Error()) {
		return fmt.Errorf("%w: allow user namespaces, or install Debian's chromium-sandbox or its like", ErrNoSandbox)
	}
	return fmt.Errorf("%s did not start as Chromium or Chrome would; name another program, or %s: %.1000s",
		program, howToInstall(), strings.TrimRight(cause.Error(), ":\n"))
}
