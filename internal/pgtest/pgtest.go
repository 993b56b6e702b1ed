// Package pgtest starts a real PostgreSQL server on loopback for a test, from the installed programs.
package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Password is the one that every server asks for.
const Password = "open-sesame"

// A Server is a new database cluster, which is removed when its test ends.
type Server struct {
	// Addr is the host and port, and URL leads there with the password.
	Addr, URL string

	t                testing.TB
	programs, folder string
	options          []string
	user             *account
	process          *exec.Cmd
	exited           chan struct{}
}

// Start starts a server with the given settings, such as "fsync=on". Where it cannot, it skips the test,
// or fails it if MANNERBOT_TEST_NO_SKIP is set.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := &Server{t: t, programs: findPrograms()}
	if s.programs == "" {
		skip(t, "PostgreSQL's server is not installed: install the postgresql package, or put initdb on the PATH")
	}
	var err error
	// Not t.TempDir, which another user cannot enter.
	s.folder, err = os.MkdirTemp("", "pgtest")
	s.must(err)
	t.Cleanup(func() {
		s.Crash()
		s.must(os.RemoveAll(s.folder))
	})
	s.user, err = ownerFor(s.folder)
	if err != nil {
		skip(t, err.Error())
	}
	s.must(os.WriteFile(filepath.Join(s.folder, "password"), []byte(Password), 0o644))
	s.run("initdb", "--username=postgres", "--auth=password", "--pwfile=password", "--encoding=UTF8", "--no-locale", "--no-sync")

	address := s.freeAddress()
	s.Addr = address.String()
	s.URL = fmt.Sprintf("postgres://postgres:%s@%s/postgres?sslmode=disable", Password, s.Addr)
	s.options = []string{"-h", "127.0.0.1", "-p", strconv.Itoa(address.Port), "--unix_socket_directories=", "--fsync=off"}
	for _, setting := range settings {
		s.options = append(s.options, "--"+setting)
	}
	s.Resume()
	return s
}

func (s *Server) freeAddress() *net.TCPAddr {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(probe.Close())
	return probe.Addr().(*net.TCPAddr)
}

func skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("MANNERBOT_TEST_NO_SKIP") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func findPrograms() string {
	// Debian keeps the server's programs off the PATH.
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if found == nil {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

// Crash ends the server with no checkpoint and no goodbye to its clients.
func (s *Server) Crash() {
	if s.process != nil {
		s.run("pg_ctl", "stop", "--mode=immediate", "--no-wait")
		<-s.exited
		s.process = nil
	}
}

// Resume starts the server again after a crash, and waits until it takes connections.
func (s *Server) Resume() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.folder, "log"))
	s.must(err)
	defer log.Close()
	process, exited := s.command("postgres", s.options...), make(chan struct{})
	process.Stderr = log
	s.must(process.Start())
	go func() {
		_ = process.Wait() // The log says more.
		close(exited)
	}()
	s.process, s.exited = process, exited
	for deadline := time.Now().Add(time.Minute); ; {
		conn, err := pgconn.Connect(s.t.Context(), s.URL)
		if err == nil {
			s.must(conn.Close(s.t.Context()))
			return
		}
		select {
		case <-exited:
			s.process = nil
		case <-time.After(20 * time.Millisecond):
		}
		if s.process == nil || time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			s.t.Fatalf("PostgreSQL did not start: %v\n%s", err, said)
		}
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", "data"}, args...)...)
	command.Dir, command.SysProcAttr = s.folder, s.user.attributes()
	return command
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
