package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mannerbot/mannerbot/robots"
)

// A choice is a flag that takes one of a few words, in any letter case.
type choice[Word ~string] struct {
	value   *Word
	options []string
}

func (c choice[Word]) String() string { return string(*c.value) }
func (c choice[Word]) Type() string   { return strings.Join(c.options, "|") }

func (c choice[Word]) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.options, word) {
		return errors.New("choose one of " + strings.Join(c.options, ", "))
	}
	*c.value = Word(word)
	return nil
}

// addChoice adds a flag whose default is what value holds.
func addChoice[Word ~string](cmd *cobra.Command, value *Word, name, usage string, words ...Word) {
	var options []string
	for _, word := range words {
		options = append(options, string(word))
	}
	cmd.Flags().Var(choice[Word]{value, options}, name, usage)
	complete(cmd, name, func() []string { return options })
}

// addFormat adds --format to a command that writes text for people, JSON Lines, and perhaps more.
func addFormat(cmd *cobra.Command, format *string, more ...string) {
	*format = "text"
	addChoice(cmd, format, "format", "how to write the result", append([]string{"text", "jsonl"}, more...)...)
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

// A parsed is a flag without a default. Help shows its kind, and a config may give a list if that is repeatable.
type parsed struct {
	kind  string
	parse func(text string) error
}

const repeatable = "stringArray"

func (p parsed) Type() string          { return p.kind }
func (p parsed) String() string        { return "" }
func (p parsed) Set(text string) error { return p.parse(text) }

// delayFlag spells no delay as the library does, for which zero means the default.
func delayFlag(delay *time.Duration) parsed {
	return parsed{"duration", func(text string) error {
		err := (*duration)(delay).Set(text)
		*delay = cmp.Or(*delay, -1)
		return err
	}}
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

// takes checks how many arguments a command has, and says what they should be.
func takes(count cobra.PositionalArgs, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) != nil {
			example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
			return fmt.Errorf("give %s, as in %q", what, example)
		}
		return nil
	}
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
