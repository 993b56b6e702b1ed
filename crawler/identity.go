package crawler

import (
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// identities returns the agents that crawl, and the one that checks links to other sites.
func (c *Crawler) identities() (agents []*gate.Identity, outsider *gate.Identity, err error) {
	names := append([]string{c.Agent}, c.OtherAgents...)
	for i, name := range names {
		identity, err := gate.NewIdentity(name, c.UserAgent, c.Contact)
		switch {
		case err != nil:
			return nil, nil, err
		case identity.Agent.Known() && c.Scope == ScopeAny:
			return nil, nil, fmt.Errorf("the name %s is borrowed, for auditing a site of your own: it cannot have the scope any",
				identity.Agent.Name)
		case slices.ContainsFunc(names[:i], func(earlier string) bool { return sameAgent(earlier, name) }):
			return nil, nil, fmt.Errorf("the agent %s is named twice: name it once", name)
		}
		if err := identity.SignWith(c.Signature); err != nil {
			return nil, nil, err
		}
		agents = append(agents, identity)
	}
	// A borrowed name is for the user's own site only.
	outsider = agents[0]
	if outsider.Agent.Known() {
		outsider, _ = gate.NewIdentity("", "", c.Contact) // The contact has passed above.
	}
	return agents, outsider, nil
}

// credentials returns what decides each request's headers and cookies.
func (c *Crawler) credentials(identities []*gate.Identity, e *jobEntry) *login.Credentials {
	settings := login.Settings{Header: c.Header, Jar: c.Jar, IsPrivate: e.isPrivate}
	for _, identity := range identities {
		settings.Agents = append(settings.Agents, identity.Agent.Name)
	}
	if e.isPrivate || len(c.Header) > 0 {
		settings.Typed = e.typedURLs()
		settings.Seeds = slices.Clip(settings.Typed)
		for _, seed := range e.before.Seeds {
			settings.Seeds = append(settings.Seeds, weburl.URL(seed))
		}
	}
	return login.New(settings)
}

// IsPrivate reports whether the crawler has credentials: a Jar, a Login, or a Header other than Accept*, Cache-Control and From.
// The files of such a crawl are for their owner alone.
func (c *Crawler) IsPrivate() bool {
	return c.Jar != nil || c.Login != nil || slices.ContainsFunc(slices.Collect(maps.Keys(c.Header)), login.IsCredential)
}

// hasCookiesFor reports whether the jar, which may be a collector's own, starts with cookies for a seed.
func (c *Crawler) hasCookiesFor(seeds []weburl.URL) bool {
	return c.Jar != nil && slices.ContainsFunc(seeds, func(seed weburl.URL) bool {
		u, err := url.Parse(string(seed))
		return err == nil && len(c.Jar.Cookies(u)) > 0
	})
}

// tagNames returns the names of the meta tags that speak to these agents or to a known one.
func tagNames(own []*gate.Identity) map[string]bool {
	names, agents := map[string]bool{"tdm-reservation": true}, robots.Agents()
	for _, identity := range own {
		agents = append(agents, identity.Agent)
	}
	for _, agent := range agents {
		for _, name := range agent.Polite().MetaNames {
			names[name] = true
		}
	}
	return names
}
