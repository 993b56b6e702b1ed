package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/signature"
)

func newKeyCommand() *cobra.Command {
	var site string
	validFor := 365 * 24 * time.Hour
	cmd := &cobra.Command{
		Use:   "key FILE...",
		Short: "Make a key for signed requests, and print what to publish",
		Long: `Print the public key set to publish at ` + signature.DirectoryPath + `.
A FILE that does not exist is made, with a new Ed25519 private key that only you can read.

With --headers-for, print instead the signed headers with which that site serves the key set.`,
		Example: `  mannerbot key bot.pem > http-message-signatures-directory
  mannerbot key bot.pem --headers-for https://bot.example`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name the key's file, as in: mannerbot key bot.pem")
			}
			if site != "" && validFor < time.Minute {
				return errors.New("give --valid-for a minute or more, such as 720h")
			}
			// Headers make no key, because a mistyped name would give some that fit no published key set.
			keys, err := readKeys(cmd, files, site == "")
			if err != nil {
				return err
			}
			if site != "" {
				return printDirectoryHeader(cmd, keys, site, time.Now().Add(validFor))
			}
			_, err = cmd.OutOrStdout().Write(signature.Directory(keys...))
			return err
		},
	}
	cmd.Flags().StringVar(&site, "headers-for", "", "print the signed headers with which the site at this `URL` serves the key set")
	addDuration(cmd, &validFor, "valid-for", "how long the signed headers hold")
	return cmd
}

func readKeys(cmd *cobra.Command, files []string, makesMissing bool) (keys []ed25519.PrivateKey, err error) {
	for _, file := range files {
		key, err := signature.ReadKey(file)
		if errors.Is(err, fs.ErrNotExist) {
			if !makesMissing {
				return nil, fmt.Errorf("%w: without --headers-for, this command makes the key", err)
			}
			if key, err = signature.CreateKey(file); err == nil {
				say(cmd.ErrOrStderr(), "mannerbot: made a new key in %s. Keep it secret, and publish the key set at %s", file, signature.DirectoryPath)
			}
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func printDirectoryHeader(cmd *cobra.Command, keys []ed25519.PrivateKey, site string, expires time.Time) error {
	header, err := signature.DirectoryHeader(site, expires, keys...)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", name, header.Get(name)); err != nil {
			return err
		}
	}
	say(cmd.ErrOrStderr(), "mannerbot: these headers expire on %s. Make new ones by then.", expires.UTC().Format("2006-01-02 15:04 MST"))
	return nil
}
