package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/outfile"
)

// An outFile is --out, or standard output, for a command that writes one answer. It is checked at once, so that a fault shows
// before any request. An older file is replaced only when the answer has been written whole.
type outFile struct {
	*bufio.Writer
	name   string
	inputs []string
	// private is for the answer about a crawl with credentials.
	private bool
	file    *outfile.File // nil for standard output, and until start
}

func isStdout(name string) bool { return name == "" || name == "-" }

// openOut prepares a file, which must be none of the command's inputs. No name, or "-", means stdout.
func openOut(name string, stdout io.Writer, inputs ...string) (*outFile, error) {
	out := &outFile{Writer: bufio.NewWriterSize(stdout, outfile.BufferSize), name: name, inputs: inputs}
	if isStdout(name) {
		return out, nil
	}
	if err := spareInputs(name, inputs); err != nil {
		return nil, err
	}
	if err := outfile.Check(name); err != nil {
		return nil, cannotOpen(err)
	}
	return out, nil
}

// inputFiles returns the files that a command's flags name, and that it reads.
func inputFiles(cmd *cobra.Command) []string {
	state, _ := cmd.Flags().GetString("state")
	files := stateFiles(state)
	for _, flag := range []string{"config", "robots", "cookies", "sign-key"} {
		file, _ := cmd.Flags().GetString(flag)
		files = append(files, file)
	}
	return files
}

func spareInputs(out string, inputs []string) error {
	for _, input := range inputs {
		if out != "" && input != "" && isSameFile(input, out) {
			return fmt.Errorf("--out would overwrite %s, which this command needs: name another file", input)
		}
	}
	return nil
}

// isSameFile also compares files that do not exist yet, by their folders and names.
func isSameFile(a, b string) bool {
	exists := func(a, b string) bool {
		infoA, errA := os.Stat(a)
		infoB, errB := os.Stat(b)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return exists(a, b) || filepath.Base(a) == filepath.Base(b) && exists(filepath.Dir(a), filepath.Dir(b))
}

// start must be called before the first write.
func (o *outFile) start() (err error) {
	if isStdout(o.name) {
		return nil
	}
	// An input may have been made since, under another spelling of this name.
	if err := spareInputs(o.name, o.inputs); err != nil {
		return err
	}
	o.file, err = outfile.Create(o.name, outfile.Options{Whole: true, Private: o.private})
	if err != nil {
		return writeFault(err)
	}
	o.Reset(&watchedWriter{w: o.file})
	return nil
}

// Flush reaches the file, so that a full disk shows.
func (o *outFile) Flush() error {
	if err := o.Writer.Flush(); err != nil || o.file == nil {
		return err
	}
	return writeFault(o.file.Flush())
}

func (o *outFile) Close() error {
	err := o.Flush()
	switch {
	case o.file == nil:
	case err != nil:
		o.file.Discard()
	default:
		err = writeFault(o.file.Commit())
	}
	return err
}

// hasExtension reports whether a file's name has one of the endings, in any letter case.
func hasExtension(name string, extensions ...string) bool {
	return slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(strings.ToLower(name), extension) })
}

// withOut gives --out to a command that writes its answer to standard output.
func withOut(cmd *cobra.Command) *cobra.Command {
	name := cmd.Flags().StringP("out", "o", "", "write to this `file` instead of standard output; an ending such as .jsonl is its format")
	// In a config that serves several commands, "out" names a crawl's output, which an answer must not replace.
	cmd.Flags().Lookup("out").Annotations = map[string][]string{commandLineOnly: {}}
	answer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if isStdout(*name) {
			return answer(cmd, args)
		}
		out, err := openOut(*name, cmd.OutOrStdout(), slices.Concat(inputFiles(cmd), args)...)
		if err != nil {
			return err
		}
		implyFormat(cmd, *name)
		var text bytes.Buffer
		cmd.SetOut(&text)
		err = answer(cmd, args)
		var writeErr error
		if err == nil || text.Len() > 0 {
			writeErr = out.replaceWith(text.Bytes())
		}
		return cmp.Or(writeErr, out.Close(), err)
	}
	return cmd
}

func (o *outFile) replaceWith(text []byte) error {
	if err := o.start(); err != nil {
		return err
	}
	_, err := o.Write(text)
	return err
}

// implyFormat lets the name of --out choose --format, and says so if it does not.
func implyFormat(cmd *cobra.Command, name string) {
	format := cmd.Flags().Lookup("format")
	if format == nil || format.Changed {
		return
	}
	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	if format.Value.Set(extension) != nil && !hasExtension(name, ".txt") {
		say(cmd.ErrOrStderr(), "%s", defaultFormatNotice(name, format.Value.String()))
	}
}

// stateFiles returns the files that a state of this name may consist of.
func stateFiles(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name, name + "-wal", name + "-shm", name + "-lock"}
}
