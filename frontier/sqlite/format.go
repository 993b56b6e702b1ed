package sqlite

import (
	_ "embed"
	"fmt"
)

const (
	applicationID = 0x4d4e5242 // "MNRB"
	currentFormat = 3
)

var (
	//go:embed schema.sql
	schema string
	//go:embed format3.sql
	format3 string
)

// format returns the state's format, or 0 for an empty file. A reader asks in each transaction that depends on it,
// because a crawl may migrate the state meanwhile.
func (t *transaction) format() (version int) {
	t.one("PRAGMA user_version", nil, &version)
	return version
}

// migrate brings an empty or older state to the current format.
func (t *transaction) migrate(empty bool) {
	if empty {
		t.script(fmt.Sprintf("%s PRAGMA application_id = %d", schema, applicationID))
	}
	if empty || t.format() < currentFormat {
		t.script(fmt.Sprintf("%s PRAGMA user_version = %d", format3, currentFormat))
	}
}
