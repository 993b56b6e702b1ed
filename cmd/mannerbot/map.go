package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/read"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/plain"
)

func newMapCommand() *cobra.Command {
	var reader read.Reader
	var format string
	cmd := &cobra.Command{
		Use:   "map SITE",
		Short: "List a site's URLs without requesting them",
		Long: `List the URLs that a site names in the links of one page, and in its sitemaps, feeds and llms.txt.
It requests only those lists. With --format jsonl, each line says where the URL was found and whether robots.txt allows it.

Exit status: 0 every list was read, 1 robots.txt forbids one, 3 one could not be read.`,
		Example: `  mannerbot map example.com
  mannerbot map example.com --out urls.jsonl
  mannerbot map example.com | grep /docs/ | mannerbot read -`,
		Args: takes(cobra.ExactArgs(1), "one site"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := readURLs(cmd, args, checkTyped); err != nil {
				return err
			}
			defer reader.Gate.CloseIdleConnections()
			return writeMap(cmd, &reader, args[0], format)
		},
	}
	addFormat(cmd, &format)
	addReaderFlags(cmd, &reader)
	return cmd
}

func writeMap(cmd *cobra.Command, reader *read.Reader, site, format string) error {
	var status exitStatus
	var listed, blocked int
	encoder := plain.NewJSONEncoder(cmd.OutOrStdout())
	for link, err := range reader.Map(cmd.Context(), site) {
		if err != nil {
			say(cmd.ErrOrStderr(), "mannerbot: %s", err)
			if status = max(status, exitFindings); !errors.Is(err, fetch.ErrBlocked) {
				status = exitIncomplete
			}
			continue
		}
		if listed++; !link.Allowed {
			blocked++
		}
		if format == "jsonl" {
			err = encoder.Encode(link)
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), link.URL)
		}
		if err != nil {
			return err
		}
	}
	say(cmd.ErrOrStderr(), "Listed %s, of which robots.txt forbids %d.", plain.Counted(listed, "URL"), blocked)
	if status == 0 {
		return nil
	}
	return status
}
