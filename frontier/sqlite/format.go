package sqlite

import (
	"context"
	"fmt"
)

// newestFormat is the latest that this release reads. A state begins at formatVersion, and all formats have the same tables.
const newestFormat = 2

// RaiseFormat implements [frontier.Versioned].
func (s *Store) RaiseFormat(_ context.Context, version int) error {
	return s.write(func(t *transaction) {
		var present int
		if t.one("PRAGMA user_version", nil, &present) && present < version {
			t.err = s.script(fmt.Sprintf("PRAGMA user_version = %d", version))
		}
	})
}
