package main

import (
	"errors"
	"io"
	"syscall"

	"github.com/mannerbot/mannerbot/crawler/export"
)

// writeFault is for an error in writing a command's output, such as a full disk or a closed pipe. The error may be nil.
func writeFault(err error) error {
	if err == nil {
		return nil
	}
	return incomplete(&export.WriteError{Err: err})
}

// cannotOpen is for an --out that is refused before any work. That is bad usage, unless the disk is full.
func cannotOpen(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return writeFault(err)
	}
	return &export.WriteError{Err: err}
}

// A watchedWriter remembers the last fault of a writer.
type watchedWriter struct {
	w     io.Writer
	fault error
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.w.Write(p)
	if err != nil {
		w.fault = err
	}
	return n, err
}

// watchStdout runs a command, and fails it if a write to standard output failed, even one that the command ignored.
func watchStdout(stdout io.Writer, command func(stdout io.Writer) error) error {
	if terminalWidth(stdout) > 0 {
		return command(stdout) // A terminal does not fill up, and commands must see that it is one.
	}
	watched := &watchedWriter{w: stdout}
	err := command(watched)
	if watched.fault != nil && !errors.Is(err, exitInterrupted) {
		return writeFault(watched.fault)
	}
	return err
}
