package main

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestADamagedStateIsBadInputToEveryCommand(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><title>Home</title>") }))
	t.Cleanup(site.Close)
	good := filepath.Join(t.TempDir(), "good.db")
	runInProcess(t, 0, "audit", site.URL, "--delay", "0s", "--state", good, "--fail-on", "never")
	data, err := os.ReadFile(good)
	if err != nil {
		t.Fatal(err)
	}
	const firstPage = 4096
	spoiled := slices.Concat(data[:firstPage], bytes.Repeat([]byte{0xff}, len(data)-firstPage))
	for name, c := range map[string]struct {
		data     []byte
		script   string
		commands string
	}{
		"cut short":     {data[:5000], "", "crawl export audit status"},
		"spoiled pages": {spoiled, "", "crawl export audit status"},
		"a bad record":  {data, "UPDATE entries SET record = x'7b' WHERE record IS NOT NULL", "crawl export audit"},
		"a bad job":     {data, "UPDATE job SET amendment = x'7b'", "crawl export audit"},
	} {
		for command := range strings.FieldsSeq(c.commands) {
			path := filepath.Join(t.TempDir(), "state.db")
			db, err := sql.Open("sqlite", path)
			if err = errors.Join(err, os.WriteFile(path, c.data, 0o600)); err == nil && c.script != "" {
				_, err = db.Exec(c.script)
			}
			if err := errors.Join(err, db.Close()); err != nil {
				t.Fatal(err)
			}
			if _, said := runInProcess(t, 2, command, "--state", path); !strings.Contains(said, "it is damaged: restore it") {
				t.Errorf("with %s, %s said %q", name, command, said)
			}
		}
	}
}
