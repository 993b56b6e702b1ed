package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A robotsSource is a robots.txt that the command line names: a file, a site, or "-" for standard input.
type robotsSource struct {
	name string // for messages
	body []byte
	// reply is nil unless the file is a site's live one.
	reply *robots.Copy
}

func readRobotsSource(cmd *cobra.Command, gate *fetch.Gate, arg string) (robotsSource, error) {
	switch {
	case arg == "-":
		body, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxRobotsFile+1))
		if len(body) > maxRobotsFile {
			err = errors.New("standard input is over 32 MiB, and crawlers read 500 KiB of a robots.txt: send the right file")
		}
		return robotsSource{name: "standard input", body: body}, err
	case !namesSite(arg):
		body, err := readRobotsFile(arg)
		return robotsSource{name: arg, body: body}, err
	}
	url, err := weburl.Typed(arg)
	if err != nil {
		return robotsSource{}, err
	}
	defer gate.CloseIdleConnections()
	file, err := gate.Robots(cmd.Context(), string(url))
	if err != nil {
		return robotsSource{}, incomplete(err)
	}
	source := robotsSource{name: url.Origin() + "/robots.txt", body: file.Body, reply: file}
	if file.Status/100 != 2 {
		say(cmd.ErrOrStderr(), "%s answers %d, which counts as a file with no rules.", source.name, file.Status)
	}
	return source, nil
}

// warnIfEmpty speaks of a local file only, which a failed download or export leaves so.
func (s robotsSource) warnIfEmpty(cmd *cobra.Command) {
	if s.reply == nil && len(bytes.TrimSpace(s.body)) == 0 {
		say(cmd.ErrOrStderr(), "%s is empty, so every bot may fetch everything.", s.name)
	}
}

// namesSite tells "example.com" from a mistyped "robots.text", which should not cause a request.
func namesSite(arg string) bool {
	if strings.Contains(arg, "://") {
		return true
	}
	if _, err := os.Stat(arg); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	host, _, _ := strings.Cut(strings.ToLower(arg), "/")
	if _, port, err := net.SplitHostPort(host); err == nil {
		return port != "" && strings.Trim(port, "0123456789") == ""
	}
	dot := strings.LastIndexByte(host, '.')
	_, listed := publicsuffix.PublicSuffix(host[dot+1:])
	return dot > 0 && listed || net.ParseIP(host) != nil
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
