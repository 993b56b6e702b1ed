package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
)

// maxRobotsFile is how much of a local robots.txt is read. Crawlers stop far sooner, but a linter says what they miss.
const maxRobotsFile = 32 << 20

func readRobotsFile(name string) ([]byte, error) {
	if strings.Contains(name, "://") {
		return nil, errors.New("--robots takes a file here, not a URL: save that robots.txt, and name the file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the robots.txt: %w", err)
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, maxRobotsFile+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the robots.txt: %w", err)
	case len(body) > maxRobotsFile:
		return nil, fmt.Errorf("%s is over 32 MiB, and crawlers read 500 KiB of a robots.txt: name the right file", name)
	}
	return body, nil
}

// addLiveFlags adds the flags of a command that may download a robots.txt, and returns the Gate that they set.
func addLiveFlags(cmd *cobra.Command) *fetch.Gate {
	gate := &fetch.Gate{}
	addDuration(cmd, &gate.Timeout, "timeout", "limit for one request (default 30s)")
	cmd.Flags().Var(proxyFlag{&gate.Proxy}, "proxy", "`URL` of a proxy (default: HTTP_PROXY and HTTPS_PROXY)")
	cmd.Flags().Var(resolveFlag{&gate.Resolve}, "resolve", "`HOST:PORT:ADDRESS` to dial for that host, as for a staging server; repeatable")
	cmd.Flags().StringVar(&gate.Contact, "contact", "", "e-mail `address` or web page at which a site's owner can reach you")
	return gate
}
