package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/archive"
	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/mirror"
	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
)

// formats are those of crawl and export.
var formats = []output.Format{
	output.Text,
	output.JSONL,
	output.CSV,
	archive.WARC,
	archive.WACZ,
	output.Markdown,
	mirror.Format,
}

// recordFlags say which records go where, and in what format.
type recordFlags struct {
	out, format string
	changes     bool
}

func (f *recordFlags) register(cmd *cobra.Command) {
	var names []string
	for _, format := range formats {
		names = append(names, format.Name)
	}
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write to this `file`, or to a folder such as docs/, instead of standard output")
	addChoice(cmd, &f.format, "format",
		"how to write records (default: by the extension of --out; text on a terminal; else jsonl)", names...)
	cmd.Flags().BoolVar(&f.changes, "changes", false, "write only what the refresh found new, changed or gone, with a diff of the text")
}

func (f *recordFlags) chosen(cmd *cobra.Command) output.Format {
	for _, format := range formats {
		if f.format == format.Name || f.format == "" && hasExtension(f.out, format.Extensions...) {
			return format
		}
	}
	if f.out == "" && terminalWidth(cmd.OutOrStdout()) > 0 {
		return output.Text
	}
	return output.JSONL
}

// check refuses a format that does not go with --out.
func (f *recordFlags) check(format output.Format) error {
	isWARCZip := hasExtension(f.out, ".warc.gz") && format.Name == "warc"
	switch {
	case format.Stream == nil && isStdout(f.out):
		return fmt.Errorf("the format %s is a folder: name one, as in --out site/", format.Name)
	case format.Folder == nil && isFolder(f.out):
		return fmt.Errorf("--out %s is a folder: name a file, or use --format %s", f.out, strings.Join(folderFormats(), " or "))
	case !isFolder(f.out) && hasExtension(f.out, ".gz") && !isWARCZip:
		return errors.New("only WARC in a .warc.gz file is compressed: drop the .gz, or pipe the output through gzip")
	}
	return nil
}

func folderFormats() (names []string) {
	for _, format := range formats {
		if format.Folder != nil {
			names = append(names, format.Name)
		}
	}
	return names
}

// defaultFormatNotice is for an --out whose name implies no format, when --format names none either.
func defaultFormatNotice(out, format string) string {
	if extension := filepath.Ext(out); extension != "" {
		return fmt.Sprintf("No format ends in %s, so %s will hold %s. --format chooses another.", extension, out, format)
	}
	return fmt.Sprintf("%s has no extension, so it will hold %s. --format chooses another.", out, format)
}
