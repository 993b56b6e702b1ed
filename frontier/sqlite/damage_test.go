package sqlite_test

import (
	"errors"
	"os"
	"testing"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

func TestAStateThatIsCutShortIsDamaged(t *testing.T) {
	path := newPath(t)
	must(t, open(t, sqlite.Open, path).Close())
	must(t, os.Truncate(path, 5000))
	for _, how := range []func(string) (*sqlite.Store, error){sqlite.Open, sqlite.OpenReadOnly} {
		if _, err := how(path); !errors.Is(err, frontier.ErrDamaged) {
			t.Errorf("opening gave %v", err)
		}
	}
}
