package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestARefusedRunLeavesTheOutputOfAnother(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "pages.jsonl")
	_, loserErr := openOut(name, nil)
	winner, winnerErr := openOut(name, nil)
	if err := errors.Join(loserErr, winnerErr); err != nil {
		t.Fatal(err)
	}
	if err := winner.replaceWith([]byte("record")); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(name)
	if entries, _ := os.ReadDir(filepath.Dir(name)); string(text) != "record" || len(entries) != 1 {
		t.Errorf("the output is %q (%v), among %v", text, err, entries)
	}
}

func TestOutIsNoInputUnderAnotherSpelling(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	if _, err := openOut(filepath.Join(folder, "new.db"), nil, "new.db"); err == nil || !strings.Contains(err.Error(), "would overwrite") {
		t.Errorf("got %v", err)
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestAFailedWriteIsIncompleteWhateverTheCommandMakesOfIt(t *testing.T) {
	t.Parallel()
	for _, returned := range []error{nil, exitFindings, errors.New("another error")} {
		err := watchStdout(failingWriter{syscall.EPIPE}, func(stdout io.Writer) error {
			fmt.Fprintln(stdout, "answer")
			return returned
		})
		if status, _ := errors.AsType[exitStatus](err); status != exitIncomplete || !errors.Is(err, syscall.EPIPE) {
			t.Errorf("for %#v, got status %d and %v", returned, status, err)
		}
	}
}
