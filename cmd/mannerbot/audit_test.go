package main

import (
	"bytes"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

func TestAuditIntoAClosedPipeIsIncomplete(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	reader, pipe := io.Pipe()
	_ = reader.Close()
	for _, format := range auditFormatNames() {
		var stderr bytes.Buffer
		status := run([]string{"audit", site.URL, "--delay", "0s", "--format", format}, nil, pipe, &stderr)
		if exitStatus(status) != exitIncomplete || !strings.Contains(stderr.String(), "cannot write the output") {
			t.Errorf("%s: status %d, and %s", format, status, &stderr)
		}
	}
}
