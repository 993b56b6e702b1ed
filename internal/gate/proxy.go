package gate

import (
	"cmp"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// proxyChooser returns the function that gives a URL's proxy, or nil. With no proxy given, the environment names it.
func proxyChooser(proxy *url.URL) func(*url.URL) (*url.URL, error) {
	if proxy == nil {
		return httpproxy.FromEnvironment().ProxyFunc()
	}
	// httpproxy would also exempt every loopback address, against the user's word.
	noProxy := strings.ToLower(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")))
	exempt := strings.FieldsFunc(noProxy, func(r rune) bool { return r == ',' || r == ' ' })
	return func(u *url.URL) (*url.URL, error) {
		if slices.ContainsFunc(exempt, func(item string) bool { return covers(item, u) }) {
			return nil, nil
		}
		return proxy, nil
	}
}

// covers reports whether an item of NO_PROXY names a URL: by "*", a range, or a host or domain with or without its port.
func covers(item string, u *url.URL) bool {
	if prefix, err := netip.ParsePrefix(item); err == nil {
		ip, _ := netip.ParseAddr(u.Hostname())
		return prefix.Contains(ip)
	}
	domain := strings.Trim(strings.TrimSuffix(strings.TrimLeft(item, "*."), ":"+portOf(u)), "[]")
	return item == "*" || strings.HasSuffix("."+u.Hostname(), "."+domain)
}
