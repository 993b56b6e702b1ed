package main

import (
	"errors"
	"net/netip"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/read"
	"github.com/mannerbot/mannerbot/crawler/render"
	"github.com/mannerbot/mannerbot/internal/mcp"
)

// mcpFlags are those of the mcp command.
type mcpFlags struct {
	reader  read.Reader
	browser render.Browser
}

func newMCPCommand() *cobra.Command {
	f := &mcpFlags{}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve an AI assistant over the Model Context Protocol",
		Long: `Offer an AI assistant six tools that only read: read_page, map_site, check_url, lint_robots, write_policy and audit_site.
The assistant starts this command, and speaks MCP on its standard input and output. It ends when its input closes.

All calls share one pace and one copy of each robots.txt. Loopback, private and link-local addresses are refused.`,
		Example: `  mannerbot mcp --contact you@example.com
  mannerbot mcp --allow-address 127.0.0.0/8`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	addReaderFlags(cmd, &f.reader)
	gate := f.reader.Gate
	gate.PublicOnly, gate.MaxWait = true, mcp.DefaultMaxWait
	cmd.Flags().Var(prefixesFlag(&gate.AllowAddresses), "allow-address", "let the assistant reach this private range, as `CIDR`; repeatable")
	addDuration(cmd, &gate.MaxWait, "max-wait", "longest wait for a site; a call that needs more says how long")
	cmd.Flags().Var((*size)(&gate.MaxBytes), "max-bytes", "refuse a page or a file that is larger after decompression (default 10MiB)")
	addChoice(cmd, &f.reader.Render, "render", "run pages' scripts in a browser (default: read_page does where a page needs it)",
		crawler.RenderNever, crawler.RenderAuto, crawler.RenderAlways)
	addBrowserFlags(cmd, &f.browser)
	return cmd
}

func (f *mcpFlags) run(cmd *cobra.Command, _ []string) error {
	if f.reader.Render == crawler.RenderAuto || f.reader.Render == crawler.RenderAlways || f.browser.Path != "" {
		if err := f.browser.Find(); err != nil {
			return explainBrowser(err)
		}
	}
	f.reader.Browser = &f.browser
	defer f.browser.Close()
	// The browser and its profile must go on a signal too.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if terminalWidth(cmd.OutOrStdout()) > 0 {
		say(cmd.ErrOrStderr(), "Waiting for an MCP client on standard input. Put this command in your assistant's settings; Ctrl-C ends it.")
	}
	err := mcp.Serve(ctx, f.reader, cmd.InOrStdin(), cmd.OutOrStdout())
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}

// prefixesFlag is for ranges of IP addresses.
func prefixesFlag(prefixes *[]netip.Prefix) parsed {
	return parsed{repeatable, func(list string) error {
		for text := range strings.SplitSeq(list, ",") {
			text = strings.TrimSpace(text)
			prefix, err := netip.ParsePrefix(text)
			if address, notOne := netip.ParseAddr(text); notOne == nil {
				prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
			}
			if err != nil {
				return errors.New("give an IP address or a range, such as 192.168.1.0/24, or 127.0.0.0/8 for this machine")
			}
			*prefixes = append(*prefixes, prefix)
		}
		return nil
	}}
}
