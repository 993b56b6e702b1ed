package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	_ "github.com/mannerbot/mannerbot/crawler/pdf" // Every command that makes text reads PDF.
	"github.com/mannerbot/mannerbot/crawler/read"
	"github.com/mannerbot/mannerbot/crawler/render"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// readFlags are those of the read command.
type readFlags struct {
	read.Reader
	browser render.Browser
	format  string
}

func newReadCommand() *cobra.Command {
	f := &readFlags{format: "markdown"}
	cmd := &cobra.Command{
		Use:   "read URL...",
		Short: "Print a page or a file as Markdown",
		Long: `Print the main content of each page, PDF, Markdown or text file as Markdown. "-" reads URLs from standard input.
It follows redirects and no links. It runs a page's scripts if the page needs them and a browser is installed.

Exit status: 0 all were read, 1 one could not be read.`,
		Example: `  mannerbot read https://example.com/guide
  mannerbot read https://example.com/report.pdf --out report.md
  mannerbot read - --purpose ai-input --format jsonl < urls.txt`,
		RunE: f.run,
	}
	cmd.Flags().Var(readFormat{choice[string]{&f.format, []string{"markdown", "text", "jsonl"}}}, "format", "how to write each page")
	addPurpose(cmd, &f.Purpose, "do not read a page that refuses this use")
	addSelectors(cmd, &f.Content, &f.Drop)
	addChoice(cmd, &f.Render, "render", "run pages' scripts in a browser (default auto: those that need it)",
		crawler.RenderNever, crawler.RenderAuto, crawler.RenderAlways)
	addBrowserFlags(cmd, &f.browser)
	addReaderFlags(cmd, &f.Reader)
	cmd.Flags().Var((*size)(&f.Gate.MaxBytes), "max-bytes", "refuse a page or a file that is larger after decompression (default 10MiB)")
	return cmd
}

// A readFormat also knows Markdown by the ending of its files, so that the name of --out can choose it.
type readFormat struct{ choice[string] }

func (f readFormat) Set(word string) error {
	if strings.EqualFold(word, "md") {
		word = "markdown"
	}
	return f.choice.Set(word)
}

// addReaderFlags adds the flags that read and map share.
func addReaderFlags(cmd *cobra.Command, reader *read.Reader) {
	gate := addLiveFlags(cmd)
	reader.Gate = gate
	cmd.Flags().StringVar(&gate.Agent, "agent", "", "bot's `name`, which picks its rules in robots.txt (default mannerbot)")
	complete(cmd, "agent", agentNames)
	cmd.Flags().StringVar(&gate.UserAgent, "user-agent", "", "User-Agent `header` of a bot of your own")
	addDelay(cmd, &gate.Delay)
	var signing signingFlags
	signing.register(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if gate.Signature, err = signing.signature(); err != nil {
			return err
		}
		_, _, err = gate.Identity()
		return err
	}
}

func (f *readFlags) run(cmd *cobra.Command, args []string) error {
	urls, err := f.prepare(cmd, args)
	if err != nil {
		return err
	}
	// The browser and its profile must go on Ctrl-C too.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer f.browser.Close()
	defer f.Gate.CloseIdleConnections()
	var status error
	separator := ""
	for _, url := range urls {
		record, err := f.Read(ctx, url)
		switch {
		case ctx.Err() != nil:
			return exitInterrupted
		case err != nil:
			say(cmd.ErrOrStderr(), "mannerbot: cannot read %s: %s%s", url, explainBrowser(err), f.wayOut(err))
			status = exitFindings
			continue
		case record.Reason != "":
			say(cmd.ErrOrStderr(), "mannerbot: %s may not be whole: %s", record.URL, record.Reason)
		}
		if f.format == "jsonl" {
			err = plain.NewJSONEncoder(cmd.OutOrStdout()).Encode(record)
		} else {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s%s\n", separator, f.document(record, len(urls) > 1))
		}
		if err != nil {
			return err
		}
		separator = "\n---\n\n"
	}
	return status
}

func (f *readFlags) prepare(cmd *cobra.Command, args []string) ([]string, error) {
	urls, err := readURLs(cmd, args, checkTyped)
	if err == nil && urls == nil {
		err = errors.New("there is nothing to read: give a URL, as in \"mannerbot read https://example.com/guide\"")
	}
	_, badSelector := content.NewSelectors(f.Content, f.Drop)
	var noBrowser error
	if f.Browser = &f.browser; f.Render == crawler.RenderAlways || f.browser.Path != "" {
		noBrowser = f.browser.Find()
	}
	if f.format == "text" {
		f.Text = crawler.PlainText
	}
	return urls, errors.Join(err, badSelector, explainBrowser(noBrowser))
}

func (f *readFlags) document(record crawler.Record, isOneOfMany bool) string {
	text := record.Text
	if f.format == "markdown" {
		text = read.Markdown(record)
	}
	if isOneOfMany {
		text = "<" + record.URL + ">\n\n" + text
	}
	return plain.Printable(text)
}

// wayOut names the flag that would let a page be read, if there is one.
func (f *readFlags) wayOut(err error) string {
	switch {
	case errors.Is(err, fetch.ErrTooLarge):
		return " (raise --max-bytes)"
	case errors.Is(err, read.ErrNeedsLogin):
		return ` ("mannerbot crawl URL --depth 0 --format markdown" takes --cookies)`
	case errors.Is(err, read.ErrNeedsScripts) && f.Render == crawler.RenderNever:
		return " (leave out --render never)"
	}
	return ""
}
