package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/robots"
)

func newAgentsCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "List the known bots",
		Long:  "List the bots whose names --agent knows, and the groups of robots.txt that each one looks for, in its order.",
		Example: `  mannerbot agents
  mannerbot agents --format jsonl`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format == "text" {
				return listAgents(cmd.OutOrStdout())
			}
			return writeRows(cmd.OutOrStdout(), robots.Agents())
		},
	}
	addFormat(cmd, &format)
	return cmd
}

func listAgents(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tOPERATOR\tPURPOSE\tOBEYS")
	for _, agent := range robots.Agents() {
		groups := strings.Join(agent.Tokens, ", else ")
		switch {
		case agent.IgnoresRobots:
			groups = "no robots.txt"
		case agent.IgnoresWildcard:
			groups += " only, not *"
		default:
			groups += ", else *"
		}
		if agent.UserAgent == "" {
			groups += " (a name only: it fetches nothing)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", agent.Name, agent.Operator, agent.Purpose, groups)
	}
	return table.Flush()
}

// namedAgent looks a name up, and warns if it seems to misspell a known one.
func namedAgent(cmd *cobra.Command, name string) (robots.Agent, error) {
	if bots := robots.AgentsFor(name); len(bots) > 0 {
		return robots.Agent{}, fmt.Errorf("%s is a purpose, and this takes one bot, such as %s: \"mannerbot agents\" lists them", name, bots[0].Name)
	}
	agent, err := robots.NewAgent(name)
	if other := agent.Resembles(); err == nil && other != "" {
		say(cmd.ErrOrStderr(), "mannerbot: %s is no known bot, so it counts as your own. Did you mean %s?", agent.Name, other)
	}
	return agent, err
}
