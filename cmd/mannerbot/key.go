package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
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
			if site != "" {
				return printDirectoryHeader(cmd, files, site, validFor)
			}
			return printDirectory(cmd, files)
		},
	}
	cmd.Flags().StringVar(&site, "headers-for", "", "print the signed headers with which the site at this `URL` serves the key set")
	addDuration(cmd, &validFor, "valid-for", "how long the signed headers hold")
	return cmd
}

func printDirectory(cmd *cobra.Command, files []string) error {
	var keys []ed25519.PrivateKey
	for _, file := range files {
		key, err := readOrCreateKey(file, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	_, err := cmd.OutOrStdout().Write(signature.Directory(keys...))
	return err
}

func readOrCreateKey(file string, messages io.Writer) (ed25519.PrivateKey, error) {
	key, err := signature.ReadKey(file)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	key, err = signature.CreateKey(file)
	if err == nil {
		say(messages, "mannerbot: made a new key in %s. Keep it secret, and publish the key set at %s", file, signature.DirectoryPath)
	}
	return key, err
}

// printDirectoryHeader makes no key, because a mistyped name would give headers that fit no published key set.
func printDirectoryHeader(cmd *cobra.Command, files []string, site string, validFor time.Duration) error {
	if validFor < time.Minute {
		return errors.New("give --valid-for a minute or more, such as 720h")
	}
	var keys []ed25519.PrivateKey
	for _, file := range files {
		key, err := signature.ReadKey(file)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: without --headers-for, this command makes the key", err)
		}
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	expires := time.Now().Add(validFor)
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
