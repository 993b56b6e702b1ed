package crawler

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/gate"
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
		if err := identity.SignWith((*gate.Signature)(c.Signature)); err != nil {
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

// credentials gives each identity its cookies, and the user's headers to the origins that the user typed.
func (c *Crawler) credentials(identities []*gate.Identity, typed []weburl.URL) downloader.Credentials {
	credentials := downloader.Credentials{Header: c.Header, Trusted: map[string]bool{}, Jars: map[*gate.Identity]http.CookieJar{}}
	for _, identity := range identities {
		credentials.Jars[identity] = c.Jar
		if c.Jar == nil {
			credentials.Jars[identity] = cookies.NewJar()
		}
	}
	if len(c.Header) > 0 {
		for _, u := range typed {
			credentials.Trusted[u.Origin()], credentials.Trusted[httpsTwin(u.Origin())] = true, true
		}
	}
	return credentials
}

func httpsTwin(origin string) string { return strings.Replace(origin, "http://", "https://", 1) }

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
