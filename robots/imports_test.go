package robots_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsNeitherCollyNorSQLite(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(out), "mannerbot/robots\n") {
		t.Fatalf("go list printed %q: %v", out, err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		if strings.Contains(path, "colly") || strings.Contains(path, "sqlite") {
			t.Errorf("robots imports %s", path)
		}
	}
}
