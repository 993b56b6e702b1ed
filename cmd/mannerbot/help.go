package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() { cobra.EnableCommandSorting = false }

// addGroup adds commands that the help lists together, in their order.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		cmd.Flags().VisitAll(moveLongChoices)
		root.AddCommand(cmd)
	}
}

// moveLongChoices lists a flag's many choices after its description.
// Beside its name, they would push every description off a narrow terminal.
func moveLongChoices(flag *pflag.Flag) {
	const mostBesideName = 4
	if choices := strings.Split(flag.Value.Type(), "|"); len(choices) > mostBesideName {
		flag.Usage += "; the `name` is one of " + strings.Join(choices, ", ")
	}
}

// flagGroups order the help of the commands that crawl. Each command shows those of the flags that it has.
var flagGroups = []struct{ title, flags string }{
	{"Common flags", "out format state agent contact delay depth max-pages sitemaps"},
	{"Findings", "robots base-url baseline fail-on ignore external"},
	{"Which URLs", "scope include exclude ignore-param forget max-time"},
	{"What is read", "text content drop extract rows render click browser no-sandbox assets purpose max-bytes keep-bodies"},
	{"Changes", "refresh revisit compare changes accept-losses"},
	{"Pace", "address-delay rate per-host pace-by workers max-wait timeout"},
	{"Identity and network", "user-agent header cookies follow-actions sign-key signature-agent signature-form proxy resolve"},
	{"Fleet", "job lease metrics"},
	{"Messages and config", "quiet verbose log-format config help"},
}

// withFlagGroups has a command's help list its flags in groups.
func withFlagGroups(cmd *cobra.Command) *cobra.Command {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\nExamples:\n%s\n%s", cmd.UseLine(), cmd.Example, groupedFlags(cmd))
		return err
	})
	return cmd
}

func groupedFlags(cmd *cobra.Command) string {
	var text strings.Builder
	for _, group := range flagGroups {
		flags := &pflag.FlagSet{}
		for name := range strings.FieldsSeq(group.flags) {
			if flag := cmd.Flag(name); flag != nil {
				flags.AddFlag(flag)
			}
		}
		if flags.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", group.title, flags.FlagUsagesWrapped(terminalWidth(cmd.OutOrStdout())))
		}
	}
	return text.String()
}
