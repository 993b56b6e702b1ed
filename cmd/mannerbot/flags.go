package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/robots"
)

// A choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.options, "|") }

func (c choice) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.options, word) {
		return errors.New("choose one of " + strings.Join(c.options, ", "))
	}
	*c.value = word
	return nil
}

// addChoice adds a flag whose default is what value holds.
func addChoice(cmd *cobra.Command, value *string, name, usage string, options ...string) {
	cmd.Flags().Var(choice{value, options}, name, usage)
	complete(cmd, name, func() []string { return options })
}

// addFormat adds --format to a command that writes text for people or JSON Lines.
func addFormat(cmd *cobra.Command, format *string) {
	*format = "text"
	addChoice(cmd, format, "format", "how to write the result", "text", "jsonl")
}

func complete(cmd *cobra.Command, flag string, words func() []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(words()), func(word string) bool {
			return !strings.HasPrefix(strings.ToLower(word), strings.ToLower(typed))
		}), cobra.ShellCompDirectiveNoFileComp
	})
}

func agentNames() (names []string) {
	for _, agent := range robots.Agents() {
		names = append(names, agent.Name)
	}
	return names
}

// A duration is a flag that says how to write one.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || value < 0 {
		return errors.New("give a time of zero or more with its unit, such as 500ms, 2s or 1h")
	}
	*d = duration(value)
	return nil
}

func addDuration(cmd *cobra.Command, value *time.Duration, name, usage string) {
	cmd.Flags().Var((*duration)(value), name, usage)
}

// A size is a flag for a number of bytes.
type size int64

func (s *size) Type() string   { return "size" }
func (s *size) String() string { return fmt.Sprint(int64(*s)) }

func (s *size) Set(text string) error {
	value, err := humanize.ParseBytes(text)
	if err != nil || value == 0 || value > 512<<20 {
		return errors.New("give a size of at most 512MiB, such as 500kB or 10MiB")
	}
	*s = size(value)
	return nil
}

// A proxyFlag is a flag for a proxy's URL.
type proxyFlag struct{ url **url.URL }

func (p proxyFlag) Type() string   { return "URL" }
func (p proxyFlag) String() string { return "" }

func (p proxyFlag) Set(text string) error {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return errors.New("give a proxy such as http://proxy.example:3128 or socks5://proxy.example:1080")
	}
	*p.url = u
	return nil
}

// A resolveFlag is a flag for the addresses of hosts, written as for curl.
type resolveFlag struct{ addresses *map[string]netip.Addr }

var resolveSyntax = regexp.MustCompile(`^([^:\s]+:\d+):\[?([^\]]+)\]?$`)

func (r resolveFlag) Type() string   { return "stringArray" }
func (r resolveFlag) String() string { return "" }

func (r resolveFlag) Set(text string) error {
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
	if *r.addresses == nil {
		*r.addresses = map[string]netip.Addr{}
	}
	(*r.addresses)[parts[1]] = ip
	return nil
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		// A long name after one dash is read as a row of short ones.
		if other := nearest(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), names); other != "" {
			return fmt.Errorf("%w: did you mean --%s?", err, other)
		}
	}
	return fmt.Errorf("%w (see \"%s --help\")", err, cmd.CommandPath())
}
