package main

import (
	"errors"
	"fmt"
	"io"
	"syscall"
)

// An outputError is a fault in writing a command's output, such as a full disk or a closed pipe. Its status is exitIncomplete.
type outputError struct{ cause error }

func (e outputError) Error() string   { return "cannot write the output: " + e.cause.Error() }
func (e outputError) Unwrap() []error { return []error{exitIncomplete, e.cause} }

func isWriteFault(err error) bool {
	_, ok := errors.AsType[outputError](err)
	return ok
}

// writeFault makes an outputError of any error that is not one yet.
func writeFault(err error) error {
	if err == nil || isWriteFault(err) {
		return err
	}
	return outputError{err}
}

// cannotOpen is for an --out that is refused before any work. That is bad usage, unless the disk is full.
func cannotOpen(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return writeFault(err)
	}
	return fmt.Errorf("cannot write the output: %w", err)
}

// A watchedWriter turns the faults of a writer into outputErrors, and remembers the last.
type watchedWriter struct {
	w     io.Writer
	fault error
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.w.Write(p)
	if err != nil {
		w.fault = writeFault(err)
	}
	return n, writeFault(err)
}

// watchStdout runs a command, and fails it if a write to standard output failed, even one that the command ignored.
func watchStdout(stdout io.Writer, command func(stdout io.Writer) error) error {
	if terminalWidth(stdout) > 0 {
		return command(stdout) // A terminal does not fill up, and commands must see that it is one.
	}
	watched := &watchedWriter{w: stdout}
	err := command(watched)
	if watched.fault != nil && !errors.Is(err, exitInterrupted) {
		return watched.fault
	}
	return err
}
