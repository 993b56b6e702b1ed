package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/urllist"
	"github.com/mannerbot/mannerbot/robots"
)

// explainedLines is how many bad lines of a list get a reason each. The rest are named by number.
const explainedLines = 100

// readURLs returns the URLs of the arguments, in which "-" stands for the lines of standard input, or else those of the config.
// Each has passed check, or the error names all that did not.
func readURLs(cmd *cobra.Command, args []string, check func(string) error) (urls []string, err error) {
	if node := configSection(cmd, "urls"); len(args) == 0 && node != nil {
		args, err = scalars(node)
		if err != nil {
			return nil, fmt.Errorf("line %d of the config: urls: %w", node.Line, err)
		}
	}
	var problems []error
	for _, arg := range args {
		more := []string{arg}
		if arg == "-" {
			more, err = readList(cmd, check)
		} else {
			err = cmp.Or(refuseStray(arg), check(arg))
		}
		if err != nil {
			problems = append(problems, err)
		}
		urls = append(urls, more...)
	}
	if problems != nil {
		return nil, errors.Join(problems...)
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
	isFile := err == nil && info.Mode().IsRegular()
	if isFile || hasExtension(host, ".txt", ".csv", ".json", ".jsonl", ".yaml", ".yml", ".db", ".html", ".xml") {
		return fmt.Errorf("%q looks like a file, not a URL: put its flag before it, such as --out or --robots; "+
			"for a list of URLs write \"- < FILE\"; for a site add https://", arg)
	}
	if agent, _ := robots.NewAgent(arg); agent.Known() {
		return fmt.Errorf("%q is a bot, not a URL: write --agent %s", arg, agent.Name)
	}
	return nil
}

func readList(cmd *cobra.Command, check func(string) error) ([]string, error) {
	list, err := urllist.Read(cmd.InOrStdin(), check)
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	for _, note := range list.Notes {
		say(cmd.ErrOrStderr(), "%s", note)
	}
	var problems []error
	for _, bad := range list.Bad[:min(len(list.Bad), explainedLines)] {
		problems = append(problems, fmt.Errorf("line %d of standard input: %w", bad.Number, bad.Err))
	}
	if len(list.Bad) > explainedLines {
		problems = append(problems, fmt.Errorf("these lines hold no usable URL either: %s", lineRanges(list.Bad[explainedLines:])))
	}
	return list.URLs, errors.Join(problems...)
}

// lineRanges writes the lines' numbers as in "3, 7-9".
func lineRanges(lines []urllist.BadLine) string {
	var ranges []string
	for start, end := 0, 0; start < len(lines); start = end + 1 {
		end = start
		for end+1 < len(lines) && lines[end+1].Number == lines[end].Number+1 {
			end++
		}
		text := strconv.Itoa(lines[start].Number)
		if end > start {
			text += "-" + strconv.Itoa(lines[end].Number)
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ", ")
}
