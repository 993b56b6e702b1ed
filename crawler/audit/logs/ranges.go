package logs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/robots"
)

// ReadRanges reads the list of addresses that a bot's operator publishes:
//
//	{"prefixes": [{"ipv4Prefix": "192.0.2.0/28"}, {"ipv6Prefix": "2001:db8::/64"}]}
func ReadRanges(list io.Reader) ([]netip.Prefix, error) {
	const form = `a list looks like {"prefixes": [{"ipv4Prefix": "192.0.2.0/28"}]}`
	const longestList = 16 << 20
	text, err := io.ReadAll(io.LimitReader(withoutBOM(list), longestList+1))
	if err != nil {
		return nil, err
	}
	if len(text) > longestList {
		return nil, errors.New("it is over 16 MiB: " + form)
	}
	var file struct {
		Prefixes []struct{ IPv4Prefix, IPv6Prefix string }
	}
	err = json.Unmarshal(text, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("it is not JSON (%w, at byte %d): %s", err, syntax.Offset, form)
	}
	if err != nil || file.Prefixes == nil {
		return nil, errors.New("it has no list of prefixes: " + form)
	}
	var prefixes []netip.Prefix
	for i, entry := range file.Prefixes {
		texts := slices.DeleteFunc([]string{entry.IPv4Prefix, entry.IPv6Prefix}, func(text string) bool { return text == "" })
		if len(texts) == 0 {
			return nil, fmt.Errorf("entry %d has no ipv4Prefix or ipv6Prefix: %s", i+1, form)
		}
		for _, text := range texts {
			prefix, err := parseRange(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("entry %d, %q, is no range of addresses: %s", i+1, text, form)
			}
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes, nil
}

// parseRange also takes a single address.
func parseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}

// AddRanges says that a bot comes from these addresses, and must be called before the first [Tally.Read].
// Requests in its name from elsewhere then count as [Row.Impostors]. An empty list proves nothing, and changes nothing.
func (t *Tally) AddRanges(bot robots.Agent, prefixes []netip.Prefix) {
	key := strings.ToLower(bot.Name)
	t.names[key] = cmp.Or(t.names[key], bot.Name)
	for _, prefix := range prefixes {
		if t.ranges[key] == nil {
			t.ranges[key] = &addressSet{prefixes: map[netip.Prefix]bool{}}
		}
		t.ranges[key].add(prefix)
	}
}

// An addressSet costs one lookup for each length of prefix, however long the list is.
type addressSet struct {
	prefixes map[netip.Prefix]bool
	lengths  []int
}

func (s *addressSet) add(prefix netip.Prefix) {
	s.prefixes[prefix.Masked()] = true
	if !slices.Contains(s.lengths, prefix.Bits()) {
		s.lengths = append(s.lengths, prefix.Bits())
	}
}

func (s *addressSet) contains(address netip.Addr) bool {
	return slices.ContainsFunc(s.lengths, func(length int) bool {
		prefix, err := address.Prefix(length)
		return err == nil && s.prefixes[prefix]
	})
}

// identify says what the set proves of a client.
func (s *addressSet) identify(client string) Identity {
	switch address := addressOf(client); {
	case s.contains(address):
		return Verified
	case isPublic(address):
		return Impostor
	}
	return Unverifiable
}
