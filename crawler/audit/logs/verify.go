package logs

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/robots"
)

// lookupTimeout bounds all the lookups for one address.
const lookupTimeout = 5 * time.Second

// A Resolver looks up names and addresses. A *net.Resolver is one.
type Resolver interface {
	LookupAddr(ctx context.Context, addr string) (names []string, err error)
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// An Identity says whether requests came from the bot that they name.
type Identity string

const (
	// Verified means that the address has a name in the operator's domain, and that name leads back to it.
	Verified Identity = "verified"
	// Impostor means that DNS says that it has no such name.
	Impostor Identity = "impostor"
	// Unverifiable means that no domain is known for the bot, the address is not a public one, or DNS failed.
	Unverifiable Identity = "unverifiable"
)

// A claim is an address that goes by a bot's name.
type claim struct {
	address netip.Addr
	agent   string
}

// identify returns "" if there is no resolver.
func (t *Tally) identify(ctx context.Context, agent robots.Agent, client string) Identity {
	if t.resolver == nil {
		return ""
	}
	c := claim{addressOf(client), agent.Name}
	if len(agent.Domains) == 0 || !isPublic(c.address) {
		return Unverifiable
	}
	identity, ok := t.claims.Get(c)
	if !ok {
		identity = verify(ctx, t.resolver, c.address, agent.Domains)
		t.claims.Add(c, identity)
	}
	return identity
}

// isPublic is false for the address of a proxy in the site's own network, which says nothing about the client.
func isPublic(address netip.Addr) bool { return address.IsGlobalUnicast() && !address.IsPrivate() }

// verify needs the forward lookup because whoever holds an address can give it any name.
func verify(ctx context.Context, resolver Resolver, address netip.Addr, domains []string) Identity {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	identity := Impostor
	hosts, err := resolver.LookupAddr(ctx, address.String())
	if failed(err) {
		identity = Unverifiable
	}
	for _, host := range hosts {
		host = strings.ToLower(strings.TrimSuffix(host, "."))
		if !slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, domain) }) {
			continue
		}
		addresses, err := resolver.LookupNetIP(ctx, "ip", host+".")
		if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap() == address }) {
			return Verified
		}
		if failed(err) {
			identity = Unverifiable
		}
	}
	return identity
}

// failed reports whether a lookup got no answer. "No such name" is an answer.
func failed(err error) bool {
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	return err != nil && (!ok || !dnsErr.IsNotFound)
}
