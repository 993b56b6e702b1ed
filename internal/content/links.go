package content

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// maxAddress is the length of the longest address that is kept, in bytes.
	maxAddress = 8 << 10
	// maxAddressBytes bounds all addresses of a page together, since each short link repeats the whole base.
	// An address counts when it is made and each time that it is written, so most count twice.
	maxAddressBytes = 32 << 20
)

var (
	errTooManyLinks = errors.New("the page's links add up to more than 16 MiB: use plain text, or drop some parts by a selector")

	percentSign = regexp.MustCompile(`%([0-9A-Fa-f]{2})?`)
	// A browser ignores tabs and line ends in an address.
	lineEnds = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

// A linker makes a page's addresses absolute.
type linker struct {
	base *url.URL
	// own has the addresses that the page has: the one that was asked for, and those that it declares.
	own   []*url.URL
	spent int
}

func newLinker(pageURL string, meta *metadata) (*linker, error) {
	base, err := url.Parse(pageURL)
	if err != nil {
		return nil, fmt.Errorf("the page's address cannot be read: %w", err)
	}
	l := &linker{base: base, own: []*url.URL{base}}
	if declared := l.resolve(meta.base); isWeb(declared) {
		l.base = declared
	}
	for _, address := range []string{meta.canonical, meta.tags["og:url"]} {
		if declared := l.resolve(address); isWeb(declared) {
			l.own = append(l.own, declared)
		}
	}
	return l, nil
}

// isOtherPageOfSite reports whether a link leads away from the page, and not away from its host.
func (l *linker) isOtherPageOfSite(reference string) bool {
	target := l.resolve(reference)
	if !isWeb(target) || isDownload(reference) {
		return false
	}
	isSameHost := func(own *url.URL) bool {
		return strings.TrimPrefix(own.Host, "www.") == strings.TrimPrefix(target.Host, "www.")
	}
	isSamePage := func(own *url.URL) bool { return own.Path == target.Path && own.RawQuery == target.RawQuery }
	return slices.ContainsFunc(l.own, isSameHost) && !slices.ContainsFunc(l.own, isSamePage)
}

var downloadName = regexp.MustCompile(`(?i)\.(?:pdf|zip|gz|csv|json|txt|epub|mp[34]|docx?|xlsx?|pptx?|od[tsp])(?:$|[?#])`)

func isDownload(reference string) bool { return downloadName.MatchString(reference) }

// resolve returns nil for what is no address.
func (l *linker) resolve(reference string) *url.URL {
	if reference == "" || len(reference) > maxAddress {
		return nil
	}
	reference = printable(lineEnds.Replace(reference))
	if strings.Contains(reference, "%") {
		reference = percentSign.ReplaceAllStringFunc(reference, escapeLonePercent)
	}
	target, err := l.base.Parse(reference)
	if err != nil {
		return nil
	}
	return target
}

func escapeLonePercent(sequence string) string {
	if sequence == "%" {
		return "%25"
	}
	return sequence
}

func isWeb(target *url.URL) bool {
	return target != nil && (target.Scheme == "http" || target.Scheme == "https")
}

// webAddress returns an absolute http or https address, or "".
func (l *linker) webAddress(reference string) string {
	if target := l.resolve(reference); isWeb(target) {
		return stableAddress(target)
	}
	return ""
}

// stableAddress spells an address without what changes at each request, so that the page's text does not change with it.
func stableAddress(target *url.URL) string {
	if !isWeb(target) {
		return target.String()
	}
	if target.Path == emailMaskPath {
		target.Fragment = withoutKey(target.Fragment)
	}
	address := target.String()
	// Every session id is a parameter, but for ASP.NET's, which stands in brackets.
	if target.Host == "" || target.Path == "" || !strings.ContainsAny(address, "=(") {
		return address
	}
	page, _, _ := strings.Cut(address, "#")
	if key := weburl.URL(page).Key(); weburl.URL(page).HasSessionID(key) {
		return key + address[len(page):]
	}
	return address
}

// emailMaskPath is where Cloudflare points a link to an e-mail address. The fragment is a random key and the masked address, in hex.
const emailMaskPath = "/cdn-cgi/l/email-protection"

// withoutKey masks an address with the key zero. The link still works, and the site still shows no address to harvesters.
func withoutKey(mask string) string {
	masked, err := hex.DecodeString(mask)
	if err != nil || len(masked) == 0 {
		return mask
	}
	key := masked[0]
	for i := range masked {
		masked[i] ^= key
	}
	return hex.EncodeToString(masked)
}

// address returns an absolute address, or "" for one that could act in a Markdown viewer, such as javascript: and data:.
// A nil linker keeps no address.
func (l *linker) address(reference string) string {
	if l == nil || l.exhausted() {
		return ""
	}
	target := l.resolve(reference)
	if target == nil {
		return ""
	}
	switch target.Scheme {
	case "http", "https", "ftp", "mailto", "tel":
		address := stableAddress(target)
		l.spend(address)
		return address
	}
	return ""
}

func (l *linker) spend(address string) { l.spent += len(address) }

func (l *linker) exhausted() bool { return l.spent > maxAddressBytes }
