package gate

import (
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/mannerbot/mannerbot/internal/guard"
)

// proxyChooser returns the function that gives a URL's proxy, or nil. With no proxy given, the environment names it.
func proxyChooser(proxy *url.URL) func(*url.URL) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	if proxy == nil {
		return config.ProxyFunc()
	}
	config.HTTPProxy, config.HTTPSProxy, config.CGI = proxy.String(), proxy.String(), false
	choose := config.ProxyFunc()
	return func(u *url.URL) (*url.URL, error) {
		// httpproxy exempts every loopback address, which would be against the user's word.
		if host := u.Hostname(); guard.IsLoopback(host) && config.NoProxy != "*" && !strings.Contains(config.NoProxy, host) {
			return proxy, nil
		}
		return choose(u)
	}
}
