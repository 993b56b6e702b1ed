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

// An outFile is --out, or standard output, for a command that writes one answer.
type outFile struct {
	name   string
	stdout io.Writer
	inputs []string
}

func isStdout(name string) bool { return name == "" || name == "-" }

// openOut checks a file at once, so that a fault shows before any request. It must be none of the command's inputs.
// No name, or "-", means stdout.
func openOut(name string, stdout io.Writer, inputs ...string) (*outFile, error) {
	out := &outFile{name, stdout, inputs}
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
	var files []string
	if state != "" {
		files = []string{state, state + "-wal", state + "-shm", state + "-lock"}
	}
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

// write replaces an older file only when the answer has been written whole. One about a crawl with credentials is private.
func (o *outFile) write(isPrivate bool, answer func(io.Writer) error) error {
	if isStdout(o.name) {
		out := bufio.NewWriterSize(o.stdout, outfile.BufferSize)
		return writeFault(cmp.Or(answer(out), out.Flush()))
	}
	// An input may have been made since, under another spelling of this name.
	if err := spareInputs(o.name, o.inputs); err != nil {
		return err
	}
	file, err := outfile.Create(o.name, outfile.Options{Whole: true, Private: isPrivate})
	if err != nil {
		return writeFault(err)
	}
	if err := answer(file); err != nil {
		file.Discard()
		return writeFault(err)
	}
	return writeFault(file.Commit())
}

func (o *outFile) replaceWith(text []byte) error {
	return o.write(false, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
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
		if err != nil && text.Len() == 0 {
			return err
		}
		return cmp.Or(out.replaceWith(text.Bytes()), err)
	}
	return cmd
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
