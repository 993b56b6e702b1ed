package content

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	// maxAddress is the length of the longest address that is kept, in bytes.
	maxAddress = 8 << 10
	// maxAddressBytes bounds all addresses of a page together, since each short link repeats the whole base.
	// An address counts when it is made and each time that it is written, so most count twice.
	maxAddressBytes = 32 << 20
)

var (
	errTooManyLinks = errors.New("the page's links add up to more than 16 MiB: use plain text, or leave some out with --drop")

	percentSign = regexp.MustCompile(`%([0-9A-Fa-f]{2})?`)
	// A browser ignores tabs and line ends in an address.
	lineEnds = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

// A linker makes a page's addresses absolute.
type linker struct {
	base  *url.URL
	spent int
}

func newLinker(pageURL, declaredBase string) (*linker, error) {
	base, err := url.Parse(pageURL)
	if err != nil {
		return nil, fmt.Errorf("the page's address cannot be read: %w", err)
	}
	l := &linker{base: base}
	if declared := l.resolve(declaredBase); isWeb(declared) {
		l.base = declared
	}
	return l, nil
}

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
		return target.String()
	}
	return ""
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
		address := target.String()
		l.spend(address)
		return address
	}
	return ""
}

func (l *linker) spend(address string) { l.spent += len(address) }

func (l *linker) exhausted() bool { return l.spent > maxAddressBytes }
