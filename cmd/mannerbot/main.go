// Command mannerbot crawls sites politely, and shows a site as the well-known bots see it.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/version"
)

// An exitStatus, as an error, ends the program without a message.
type exitStatus int

const (
	exitFindings    exitStatus = 1 // blocked, findings or differences
	exitUsage       exitStatus = 2 // bad usage or input; any error without a status of its own
	exitIncomplete  exitStatus = 3 // the job is not whole, or could not tell
	exitInterrupted exitStatus = 130
)

func (exitStatus) Error() string { return "" }

// incomplete gives an error the status exitIncomplete.
func incomplete(err error) error { return fmt.Errorf("%w%w", exitIncomplete, err) }

func main() {
	// A closed pipe becomes an error, so that a crawl can save and say so.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole program but for its process.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand(args)
	root.SetIn(stdin)
	root.SetErr(stderr)
	err := watchStdout(stdout, func(stdout io.Writer) error {
		root.SetOut(stdout)
		return root.Execute()
	})
	if err == nil {
		return 0
	}
	if message := strings.TrimSpace(err.Error()); message != "" {
		prefix := "mannerbot: "
		for line := range strings.SplitSeq(message, "\n") {
			fmt.Fprintln(stderr, prefix+plain.Text(strings.ReplaceAll(line, "\t", "  ")))
			prefix = ""
		}
	}
	// A damaged state is bad input, however far a command got with it.
	if status, ok := errors.AsType[exitStatus](err); ok && !errors.Is(err, frontier.ErrDamaged) {
		return int(status)
	}
	return int(exitUsage)
}

func newRootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "mannerbot",
		Short: "A polite web crawler that explains every verdict",
		Long: `mannerbot crawls sites politely, and shows a site as the well-known bots see it.

Exit status: 0 done, allowed or clean; 1 blocked, findings or differences; 2 bad usage or input;
3 not whole: an outage, an ended login, a host out of reach, or could not tell; 130 interrupted.`,
		Example: `  mannerbot demo
  mannerbot crawl example.com --out pages.jsonl
  mannerbot check https://example.com/archive/ --agent Googlebot`,
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return loadConfig(cmd) },
	}
	root.SetArgs(args)
	root.SetVersionTemplate("mannerbot {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.PersistentFlags().String("config", "", "YAML `file` in which every flag is a key; flags win")
	addGroup(root, "To read and copy sites",
		withOut(newReadCommand()),
		withOut(newMapCommand()),
		withFlagGroups(newCrawlCommand(args)),
		newExportCommand(),
		withOut(newStatusCommand()),
		newKeyCommand(),
	)
	addGroup(root, "For a site's owner",
		newServeCommand(),
		withOut(newCheckCommand()),
		withFlagGroups(newAuditCommand(args)),
		withOut(newLintCommand()),
		withOut(newPolicyCommand()),
		withOut(newDiffCommand()),
		withOut(newLogsCommand()),
		withOut(newAgentsCommand()),
	)
	addGroup(root, "For an AI assistant", newMCPCommand())
	root.AddCommand(newDemoCommand())
	return root
}
