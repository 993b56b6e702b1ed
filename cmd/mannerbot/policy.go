package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
	"github.com/mannerbot/mannerbot/robots/source"
)

// A policyWriter holds the policy command's flags.
type policyWriter struct {
	block, allow []string
	gate         *fetch.Gate
}

func newPolicyCommand() *cobra.Command {
	var p policyWriter
	cmd := &cobra.Command{
		Use:   "policy [FILE|URL] --block WHO[:PATH] --allow WHO[:PATH]",
		Short: "Write the robots.txt that blocks or allows some bots",
		Long: `Print a robots.txt that blocks or allows some bots, and leaves all else as it is. Start from a file, a site, "-" or nothing.
Standard error says what changes. The file itself is never changed.

WHO is a bot, "*" for every group, or a purpose: ` + strings.Join(robots.Purposes(), ", ") + `.
Without a PATH, --block closes the whole site, and --allow opens all that is not closed to every bot.
Where two wishes meet, the longer path wins, and then the narrower WHO.

Exit status: 0 written; 2 the wishes cannot be granted; 3 the site's robots.txt could not be read.`,
		Example: `  mannerbot policy robots.txt --block ai-training --out new.txt
  mannerbot policy example.com --block '*:/cart/' --block GPTBot --allow GPTBot:/blog/
  mannerbot policy --block '*' --allow search`,
		Args: takes(cobra.MaximumNArgs(1), "at most one file or site, with * in quotes"),
		RunE: p.run,
	}
	cmd.Flags().StringArrayVar(&p.block, "block", nil, "keep `WHO[:PATH]` out; repeatable")
	cmd.Flags().StringArrayVar(&p.allow, "allow", nil, "let `WHO[:PATH]` in; repeatable")
	for _, flag := range []string{"block", "allow"} {
		complete(cmd, flag, func() []string { return append(robots.Purposes(), agentNames()...) })
	}
	p.gate = addLiveFlags(cmd)
	return cmd
}

func (p *policyWriter) run(cmd *cobra.Command, args []string) error {
	wishes, err := lint.ParseWishes(p.block, p.allow)
	if err != nil {
		return err
	}
	if wishes == nil {
		return errors.New("say whom to block or allow, as in --block ai-training or --allow Googlebot:/shop/")
	}
	var file source.File
	if len(args) > 0 {
		if file, err = loadRobots(cmd, p.gate, args[0]); err != nil {
			return err
		}
	}
	policy, err := file.WritePolicy(wishes)
	if errors.Is(err, lint.ErrTooComplex) {
		return incomplete(err)
	}
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(policy.Body); err != nil {
		return err
	}
	sayDifference(cmd, "The new file", policy.Difference)
	sayAll(cmd, policy.Notes)
	return nil
}
