package postgres

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// currentFormat is that of the database, with all its jobs.
const currentFormat = 3

var (
	//go:embed schema.sql
	schema string
	//go:embed format3.sql
	format3 string
	//go:embed functions.sql
	functions string
)

// migrate brings an empty or older database to the current format.
func migrate(ctx context.Context, conn *pgx.Conn) error {
	format, err := readFormat(ctx, conn)
	if format == currentFormat || err != nil {
		return err
	}
	// The locks keep an earlier release's commits out of the count of outcomes, and a second migration waiting.
	first, doing := "LOCK mannerbot.format, mannerbot.processes IN EXCLUSIVE MODE;", "upgrade the tables, which only their owner can,"
	if format == 0 {
		// SQL_ASCII stores any bytes as they are.
		if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
			return fmt.Errorf("its encoding is %s, which cannot hold every URL: make a database with ENCODING 'UTF8'", encoding)
		}
		first, doing = schema, "make the tables"
	}
	// One message is one transaction, so it is done whole or not at all.
	if _, failure := conn.Exec(ctx, first+format3+functions); failure != nil {
		// Another process may have been first.
		if format, err := readFormat(ctx, conn); format == currentFormat || err != nil {
			return err
		}
		return fmt.Errorf(`cannot %s in the schema "mannerbot": %w`, doing, failure)
	}
	return nil
}

// readFormat returns 0 for a database that has no schema yet.
func readFormat(ctx context.Context, conn *pgx.Conn) (format int, err error) {
	var made bool
	if err := conn.QueryRow(ctx, "SELECT to_regclass('mannerbot.format') IS NOT NULL").Scan(&made); err != nil || !made {
		return 0, err
	}
	if err := conn.QueryRow(ctx, "SELECT version FROM mannerbot.format").Scan(&format); err != nil {
		return 0, err
	}
	if format > currentFormat {
		return 0, fmt.Errorf("it has format %d and this release reads up to %d: use a newer mannerbot", format, currentFormat)
	}
	return format, nil
}
