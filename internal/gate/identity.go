package gate

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/internal/signature"
	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/robots"
)

// DefaultAgent is the name to fetch under when the user gives none.
const DefaultAgent = "mannerbot"

// An Identity is who a request says it is from. The rules that bind it are always those of the same agent.
type Identity struct {
	Agent  robots.Agent
	Header http.Header
	signer *signature.Signer
}

// NewIdentity checks the user's settings, any of which may be empty.
func NewIdentity(name, userAgent, contact string) (*Identity, error) {
	agent, err := robots.NewAgent(cmp.Or(name, DefaultAgent))
	switch {
	case err != nil:
		return nil, err
	case agent.Name == "*":
		return nil, errors.New(`"*" can be checked, but a crawler needs a name: choose one such as mybot`)
	case agent.Known() && agent.UserAgent == "":
		return nil, fmt.Errorf("%s is only a name in robots.txt and fetches nothing itself: it can be checked, but not crawled as",
			agent.Name)
	case agent.Known() && userAgent != "":
		return nil, fmt.Errorf("%s brings its own User-Agent: drop yours, or choose a name of your own", agent.Name)
	case !httpguts.ValidHeaderFieldValue(userAgent + contact):
		return nil, errors.New("the User-Agent and the contact go into headers, so they cannot hold a line break or a control character")
	}
	header, product := http.Header{}, DefaultAgent+"/"+version.String()
	switch {
	case agent.Known():
		userAgent = agent.UserAgent
		header.Set("X-Audit-By", product)
	case userAgent == "":
		userAgent = product
		if !strings.EqualFold(agent.Name, DefaultAgent) {
			userAgent = strings.TrimSpace(name) + " " + product
		}
		if contact != "" {
			userAgent += " (+" + contact + ")"
		}
	}
	header.Set("User-Agent", userAgent)
	// From takes a mailbox, not a web page.
	if strings.Contains(contact, "@") && !strings.Contains(contact, "://") {
		header.Set("From", strings.TrimPrefix(contact, "mailto:"))
	}
	return &Identity{Agent: agent.Polite(), Header: header}, nil
}

// A Signature is documented as fetch.Signature.
type Signature struct {
	Key        ed25519.PrivateKey
	Agent      string
	Dictionary bool
}

// SignWith has the identity's requests signed, unless the signature is nil.
func (i *Identity) SignWith(s *Signature) (err error) {
	if s == nil {
		return nil
	}
	// A known bot's name is also borrowed by typing its User-Agent.
	claimed, _ := robots.NewAgent(nameIn(i.Header.Get("User-Agent")))
	for _, agent := range []robots.Agent{i.Agent, claimed} {
		if agent.Known() {
			return fmt.Errorf("the name %s is borrowed, so its requests cannot be signed: drop the key, or use a name of your own",
				agent.Name)
		}
	}
	form := signature.Bare
	if s.Dictionary {
		form = signature.Dictionary
	}
	i.signer, err = signature.New(s.Key, s.Agent, form)
	return err
}
