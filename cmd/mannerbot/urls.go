package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// heading matches the first row of a list that was saved from a spreadsheet. No public host is named so.
var heading = regexp.MustCompile(`(?i)^(urls?|links?|address(es)?|pages?|paths?|seeds?|sites?|websites?|domains?|loc)$`)

// readURLs returns the URLs of the arguments, in which "-" stands for the lines of standard input, or else those of the config.
// Each has passed check.
func readURLs(cmd *cobra.Command, args []string, check func(string) error) (urls []string, err error) {
	if node := configSection(cmd, "urls"); len(args) == 0 && node != nil {
		if args, err = scalars(node); err != nil {
			return nil, fmt.Errorf("line %d of the config: urls: %w", node.Line, err)
		}
	}
	for _, arg := range args {
		more := []string{arg}
		if arg == "-" {
			more, err = readList(cmd.InOrStdin(), check)
		} else {
			err = cmp.Or(refuseStray(arg), check(arg))
		}
		if err != nil {
			return nil, err
		}
		urls = append(urls, more...)
	}
	return urls, nil
}

// refuseStray catches a value that has lost its flag, which would otherwise be looked up as a host.
func refuseStray(arg string) error {
	if strings.HasPrefix(arg, "/") || strings.Contains(arg, "://") {
		return nil
	}
	info, err := os.Stat(arg)
	host, _, _ := strings.Cut(arg, "/")
	if err == nil && info.Mode().IsRegular() || hasExtension(host, ".txt", ".csv", ".json", ".jsonl", ".yaml", ".yml", ".db", ".html", ".xml") {
		return fmt.Errorf("%q looks like a file, not a URL: put its flag before it, such as --out or --robots; for a list of URLs write \"- < FILE\"; for a site add https://", arg)
	}
	if agent, _ := robots.NewAgent(arg); agent.Known() {
		return fmt.Errorf("%q is a bot, not a URL: write --agent %s", arg, agent.Name)
	}
	return nil
}

func readList(in io.Reader, check func(string) error) (urls []string, err error) {
	text, err := io.ReadAll(transform.NewReader(bufio.NewReader(in), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	for number, line := range robotstxt.RawLines(string(text)) {
		line = strings.TrimSpace(line)
		if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
			line = line[1 : len(line)-1]
		}
		if line == "" || line[0] == '#' || urls == nil && heading.MatchString(line) {
			continue
		}
		if err := check(line); err != nil {
			return nil, fmt.Errorf("line %d of standard input: %w", number, err)
		}
		urls = append(urls, line)
	}
	return urls, nil
}
