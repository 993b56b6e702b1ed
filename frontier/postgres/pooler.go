package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// forPooler returns a config that prepares no statement by name. Behind a pooler each transaction may run in another
// session, which lacks that statement or has it already. The server then plans every query anew, which costs it CPU.
func forPooler(config *pgx.ConnConfig) *pgx.ConnConfig {
	config = config.Copy()
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return config
}

// isPooled reports whether a pooler stands before the server. One greets its clients with a process id of its own making.
func isPooled(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var process int64
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&process)
	return process != int64(conn.PgConn().PID()), err
}
