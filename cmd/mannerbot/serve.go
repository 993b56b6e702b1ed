package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/web"
)

// usualPort comes first because a browser keeps the page's edits by port. It is the number of the RFC for robots.txt.
const usualPort = 9309

type serveCommand struct {
	port   int
	noOpen bool
	gate   *fetch.Gate
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Test and edit robots.txt, and audit a site, on a page in your browser",
		Long: `Open a page in your browser that shows which bots may read your site, and why.
There you can edit robots.txt, let bots in or keep them out by purpose, and run an audit.
The page is served to this computer alone, at the address on the first line. Ctrl-C ends it.`,
		Example: "  mannerbot serve\n  mannerbot serve --no-open --port 8080",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.noOpen, "no-open", false, "only print the address, and open no browser")
	cmd.Flags().IntVar(&c.port, "port", 0, "`port` of 127.0.0.1 to listen on (default 9309, or any if that is taken)")
	c.gate = addLiveFlags(cmd)
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	server, err := c.listen(cmd)
	if err != nil {
		return fmt.Errorf("cannot serve the page: %w; give another --port", err)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprintln(cmd.OutOrStdout(), server.URL())
	say(cmd.ErrOrStderr(), "Open that address in your browser, unless it opens by itself. Leave this window open meanwhile; Ctrl-C ends it.")
	if !c.noOpen {
		// Where there is no browser to start, the address is on the screen.
		go func() { _ = browserCommand(server.URL()).Run() }()
	}
	return server.Serve(ctx)
}

func (c *serveCommand) listen(cmd *cobra.Command) (*web.Server, error) {
	if !cmd.Flags().Changed("port") {
		if server, err := web.Listen(usualPort, c.gate); err == nil {
			return server, nil
		}
	}
	return web.Listen(c.port, c.gate)
}

func browserCommand(url string) *exec.Cmd {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", url)
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	return exec.Command("xdg-open", url)
}
