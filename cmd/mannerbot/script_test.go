package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// A program built with the race detector otherwise sleeps for a second as it ends.
	os.Setenv("GORACE", "atexit_sleep_ms=0") //nolint:errcheck // The name is valid.
	testscript.Main(m, map[string]func(){"mannerbot": main})
}

// TestScripts runs testdata/script, where two more commands exist:
//
//	serve DIR            serves a folder on loopback at $SITE, and lists the paths requested in DIR.log;
//	                     $SITEDIR is the site's folder in an --out
//	exits STATUS ARG...  runs mannerbot and checks its exit status
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"serve": serve, "exits": exits},
		Setup: func(env *testscript.Env) error {
			root, err := filepath.Abs("../..")
			env.Setenv("ROOT", root)
			return err
		},
	})
}

func serve(ts *testscript.TestScript, _ bool, args []string) {
	folder := ts.MkAbs(args[0])
	log, err := os.OpenFile(folder+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	ts.Check(err)
	var mu sync.Mutex
	files := http.FileServer(http.Dir(folder))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		fmt.Fprintln(log, r.URL.RequestURI())
		mu.Unlock()
		files.ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		server.Close()
		ts.Check(log.Close())
	})
	ts.Setenv("SITE", server.URL)
	ts.Setenv("SITEDIR", strings.ReplaceAll(server.Listener.Addr().String(), ":", "_"))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec("mannerbot", args[1:]...); err != nil {
		var parseErr error
		status, parseErr = strconv.Atoi(strings.TrimPrefix(err.Error(), "exit status "))
		if parseErr != nil {
			ts.Fatalf("%v", err)
		}
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
