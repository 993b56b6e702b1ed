package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// An outFile is --out, or standard output. It is opened at once, so that a fault shows before any request,
// but emptied only by start, so that a command which is refused leaves it as it was.
type outFile struct {
	*bufio.Writer
	file             *os.File // nil for standard output
	created, started bool
}

// openOut opens a file, which must be none of the command's inputs. No name, or "-", means stdout.
func openOut(name string, stdout io.Writer, inputs ...string) (*outFile, error) {
	const bufferSize = 64 << 10
	if name == "" || name == "-" {
		return &outFile{Writer: bufio.NewWriterSize(stdout, bufferSize)}, nil
	}
	info, err := os.Stat(name)
	created := errors.Is(err, fs.ErrNotExist)
	for _, input := range inputs {
		if other, err := os.Stat(input); filepath.Clean(input) == filepath.Clean(name) || err == nil && os.SameFile(info, other) {
			return nil, fmt.Errorf("--out would overwrite %s, which this command needs: name another file", input)
		}
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write the output: %w", err)
	}
	return &outFile{Writer: bufio.NewWriterSize(file, bufferSize), file: file, created: created}, nil
}

// start empties the file. It must be called before the first write.
func (o *outFile) start() error {
	if o.started = true; o.file == nil {
		return nil
	}
	if info, err := o.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return o.file.Truncate(0)
}

func (o *outFile) Close() error {
	err := o.Flush()
	if o.file == nil {
		return err
	}
	if err = errors.Join(err, o.file.Close()); o.created && !o.started {
		return os.Remove(o.file.Name())
	}
	return err
}

// hasExtension reports whether a file's name has one of the endings, in any letter case.
func hasExtension(name string, extensions ...string) bool {
	for _, extension := range extensions {
		if strings.HasSuffix(strings.ToLower(name), extension) {
			return true
		}
	}
	return false
}

func configName(cmd *cobra.Command) string {
	name, _ := cmd.Flags().GetString("config")
	return name
}

// withOut gives --out to a command that writes its answer to standard output.
func withOut(cmd *cobra.Command) *cobra.Command {
	name := cmd.Flags().StringP("out", "o", "", "write to this `file` instead of standard output; a .jsonl ending picks that format")
	// In a config that serves several commands, "out" names a crawl's output, which an answer must not replace.
	cmd.Flags().Lookup("out").Annotations = map[string][]string{commandLineOnly: {}}
	answer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *name == "" {
			return answer(cmd, args)
		}
		rules, _ := cmd.Flags().GetString("robots")
		state, _ := cmd.Flags().GetString("state")
		out, err := openOut(*name, cmd.OutOrStdout(), append([]string{configName(cmd), rules, state}, args...)...)
		if err != nil {
			return err
		}
		if format := cmd.Flags().Lookup("format"); !format.Changed && hasExtension(*name, ".jsonl") {
			_ = format.Value.Set("jsonl") // Every such command has it.
		}
		var text bytes.Buffer
		cmd.SetOut(&text)
		err = answer(cmd, args)
		var writeErr error
		if err == nil || text.Len() > 0 {
			writeErr = out.start()
			_, _ = text.WriteTo(out) // Close reports it.
		}
		return cmp.Or(writeErr, out.Close(), err)
	}
	return cmd
}
