package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestLintReportsARefusedFile(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer site.Close()
	var stdout, stderr bytes.Buffer
	status := run([]string{"lint", site.URL}, strings.NewReader(""), &stdout, &stderr)
	if exitStatus(status) != exitFindings || !strings.Contains(stdout.String(), "[robots-refused]") {
		t.Errorf("status %d with\n%s%s", status, &stdout, &stderr)
	}
}
