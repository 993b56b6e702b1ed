package audit

import (
	"log"
	"reflect"
	"testing"
)

// TestMain checks that no audit of any test has written to what all nodes share.
func TestMain(m *testing.M) {
	m.Run()
	if !reflect.ValueOf(noRarities).IsZero() {
		log.Fatalf("a node's rarities were written without amend: %+v", noRarities)
	}
}
