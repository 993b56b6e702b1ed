package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/signature"
)

// signingFlags have requests signed by Web Bot Auth.
type signingFlags struct{ key, agent, form string }

func (f *signingFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.key, "sign-key", "", "sign every request with the key in this `file`, from \"mannerbot key\"")
	cmd.Flags().StringVar(&f.agent, "signature-agent", "", "`URL` of the site that publishes that key")
	addChoice(cmd, &f.form, "signature-form", "how to write Signature-Agent; Cloudflare takes only bare (default bare)",
		"bare", "dictionary")
}

// signature returns nil if none is asked for.
func (f *signingFlags) signature() (*fetch.Signature, error) {
	if f.key == "" && f.agent == "" {
		return nil, nil
	}
	if f.key == "" || f.agent == "" {
		return nil, errors.New("a signature needs both --sign-key and --signature-agent, the URL of the site that publishes the key")
	}
	key, err := signature.ReadKey(f.key)
	return &fetch.Signature{Key: key, Agent: f.agent, Dictionary: f.form == "dictionary"}, err
}
