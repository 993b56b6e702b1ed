package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const poolerSettings = `[databases]
postgres = host=%s port=%s user=postgres password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
max_client_conn = 1000
server_round_robin = 1
server_login_retry = 1
`

// Pooled starts a PgBouncer in transaction mode in front of the server, and returns the URL that leads through it.
// Where PgBouncer is not installed, it skips the test as [Start] does.
func (s *Server) Pooled() string {
	s.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer") // which is on root's PATH alone
	}
	if err != nil {
		skip(s.t, "PgBouncer is not installed: install the pgbouncer package")
	}
	host, port, err := net.SplitHostPort(s.Addr)
	s.must(err)
	address, settings := s.freeAddress(), filepath.Join(s.folder, "pgbouncer.ini")
	s.must(os.WriteFile(settings, fmt.Appendf(nil, poolerSettings, host, port, Password, address.Port), 0o644))

	process := exec.Command(program, settings)
	process.Dir, process.SysProcAttr = s.folder, s.user.attributes()
	s.must(process.Start())
	s.t.Cleanup(func() {
		s.must(process.Process.Kill())
		_ = process.Wait() // It was killed.
	})
	url := strings.Replace(s.URL, s.Addr, address.String(), 1)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(s.t.Context(), url)
		if err == nil {
			s.must(conn.Close(s.t.Context()))
			return url
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("PgBouncer did not start: %v", err)
		}
	}
}
