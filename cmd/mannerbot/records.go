package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

// recordFlags say where records go, and in what format.
type recordFlags struct{ out, format string }

func (f *recordFlags) register(cmd *cobra.Command) {
	var names []string
	for _, format := range output.Formats {
		names = append(names, format.Name)
	}
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write to this `file` instead of standard output")
	addChoice(cmd, &f.format, "format", "how to write records (default: by the extension of --out; text on a terminal; else jsonl)", names...)
}

func (f *recordFlags) chosen(cmd *cobra.Command) output.Format {
	for _, format := range output.Formats {
		if f.format == format.Name || f.format == "" && hasExtension(f.out, format.Extensions...) {
			return format
		}
	}
	if f.out == "" && terminalWidth(cmd.OutOrStdout()) > 0 {
		return output.Formats[0]
	}
	return output.Formats[1]
}

// A recordWriter writes records to an outFile, which it starts when the first record or flush comes.
type recordWriter struct {
	*outFile
	format  output.Format
	options output.Options
	encode  func(crawler.Record) error
	// purposes also hold for the records that were stored before they were named.
	purposes []string
	// warn is told of the pages that are left out.
	warn    func(message string)
	leftOut int
}

func (f *recordFlags) open(cmd *cobra.Command, stdout io.Writer, stateName string, warn func(string)) (*recordWriter, error) {
	format := f.chosen(cmd)
	if hasExtension(f.out, ".gz") && (!hasExtension(f.out, ".warc.gz") || format.Name != "warc") {
		return nil, errors.New("only WARC in a .warc.gz file is compressed: drop the .gz, or pipe the output through gzip")
	}
	out, err := openOut(f.out, stdout, stateName, stateName+"-wal", stateName+"-shm", configName(cmd))
	if err != nil {
		return nil, err
	}
	if f.format == "" && filepath.Ext(f.out) != "" && !hasExtension(f.out, format.Extensions...) {
		warn(fmt.Sprintf("No format ends in %s, so %s will hold %s. --format chooses another.", filepath.Ext(f.out), f.out, format.Name))
	}
	return &recordWriter{outFile: out, format: format, options: output.Options{File: f.out}, warn: warn}, nil
}

func errNoBodies(format output.Format, wayOut string) error {
	return fmt.Errorf("the format %s needs the pages themselves, and this crawl did not keep them: %s", format.Name, wayOut)
}

// findColumns takes the named fields, and after them any others that the stored records have.
func (w *recordWriter) findColumns(ctx context.Context, store frontier.Store, named []string) error {
	if !w.format.Columns {
		return nil
	}
	others := map[string]any{}
	for record, err := range crawler.Records(ctx, store, false) {
		if err != nil {
			return err
		}
		maps.Copy(others, record.Fields)
	}
	for _, name := range named {
		delete(others, name)
	}
	w.options.Fields = slices.Concat(named, slices.Sorted(maps.Keys(others)))
	return nil
}

func (w *recordWriter) write(_ context.Context, r crawler.Record) error {
	for _, purpose := range w.purposes {
		if !r.Withheld && r.Usage.Refuses(robots.Purpose(purpose)) {
			r.Withheld, r.Reason = true, "the site refuses the use of this page for "+purpose
			r.Title, r.Fields, r.Header, r.Body = "", nil, nil, nil
		}
	}
	return w.whenStarted(func() error {
		err := w.encode(r)
		if _, ok := errors.AsType[*output.PageError](err); !ok {
			return err
		}
		if w.leftOut++; w.leftOut <= listed {
			w.warn(fmt.Sprintf("The page %s is left out of the output: %s.", r.URL, err))
		}
		return nil
	})
}

func (w *recordWriter) Close() error {
	if w.leftOut > listed {
		w.warn(fmt.Sprintf("In all, %s are left out of the output.", counted(w.leftOut, "page")))
	}
	return w.outFile.Close()
}

func (w *recordWriter) flush() error { return w.whenStarted(w.Flush) }

func (w *recordWriter) whenStarted(write func() error) (err error) {
	if w.encode == nil {
		if err = w.start(); err == nil {
			w.encode, err = w.format.New(w.outFile, w.options)
		}
	}
	if err == nil {
		err = write()
	}
	if err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}
