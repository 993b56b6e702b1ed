package main

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/robots"
)

// addLiveFlags adds the flags of a command that may download a robots.txt, and returns the Gate that they set.
func addLiveFlags(cmd *cobra.Command) *fetch.Gate {
	g := &fetch.Gate{}
	addDuration(cmd, &g.Timeout, "timeout", "limit for one request (default 30s)")
	cmd.Flags().Var(proxyFlag(g), "proxy", "`URL` of a proxy (default: HTTP_PROXY and HTTPS_PROXY)")
	cmd.Flags().Var(resolveFlag(g), "resolve", "`HOST:PORT:ADDRESS` to dial for that host, as for a staging server; repeatable")
	cmd.Flags().StringVar(&g.Contact, "contact", "", "e-mail `address` or web page at which a site's owner can reach you")
	return g
}

func proxyFlag(g *fetch.Gate) parsed {
	return parsed{"URL", func(text string) error {
		if !strings.Contains(text, "://") {
			text = "http://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
			return errors.New("give a proxy such as http://proxy.example:3128 or socks5://proxy.example:1080")
		}
		g.Proxy = u
		return nil
	}}
}

// resolveSyntax is curl's.
var resolveSyntax = regexp.MustCompile(`^([^:\s]+:\d+):\[?([^\]]+)\]?$`)

func resolveFlag(g *fetch.Gate) parsed {
	return parsed{repeatable, func(text string) error {
		wrong := errors.New("write a host, a port and one IP address, such as example.com:443:192.0.2.7")
		parts := resolveSyntax.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil {
			return wrong
		}
		ip, err := netip.ParseAddr(parts[2])
		if err != nil {
			return wrong
		}
		if _, err := gate.NewSender(gate.Settings{Resolve: map[string]netip.Addr{parts[1]: ip}}); err != nil {
			return wrong
		}
		if g.Resolve == nil {
			g.Resolve = map[string]netip.Addr{}
		}
		g.Resolve[parts[1]] = ip
		return nil
	}}
}

func addDelay(cmd *cobra.Command, delay *time.Duration) {
	cmd.Flags().Var(delayFlag(delay), "delay", "least time between requests to a host; 0s leaves it to the site (default 1s)")
}

func addPurpose(cmd *cobra.Command, purpose *robots.Purpose, usage string) {
	addChoice(cmd, purpose, "purpose", usage, robots.Search, robots.AIInput, robots.AITraining)
}

func addSelectors(cmd *cobra.Command, content, drop *[]string) {
	cmd.Flags().StringArrayVar(content, "content", nil, "take a page's text from what this CSS `selector` matches; repeatable")
	cmd.Flags().StringArrayVar(drop, "drop", nil, "leave what this CSS `selector` matches out of a page's text; repeatable")
}
