package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/output"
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
}

func (f *recordFlags) open(cmd *cobra.Command, stdout io.Writer, stateName string, fields []string) (*recordWriter, error) {
	out, err := openOut(f.out, stdout, stateName, configName(cmd))
	if err != nil {
		return nil, err
	}
	return &recordWriter{outFile: out, format: f.chosen(cmd), options: output.Options{File: f.out, Fields: fields}}, nil
}

func (w *recordWriter) write(_ context.Context, record crawler.Record) error {
	return w.whenStarted(func() error { return w.encode(record) })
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
