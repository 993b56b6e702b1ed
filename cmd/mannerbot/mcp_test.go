package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPAsAnAssistantStartsIt(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte("User-agent: *\nCrawl-delay: 30\n"))
	}))
	defer site.Close()
	for _, c := range []struct {
		flags, says string
		requests    int32
	}{
		{"", "--allow-address", 0},
		{"--allow-address 10.0.0.0/8", "--allow-address", 0},
		{"--allow-address 127.0.0.1", "Ask again then", 1},
	} {
		server := exec.CommandContext(t.Context(), "mannerbot", strings.Fields("mcp "+c.flags)...)
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_page", Arguments: map[string]any{"url": site.URL}})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; !result.IsError || !strings.Contains(text, c.says) || requests.Load() != c.requests {
			t.Errorf("with %q: got %q after %d requests", c.flags, text, requests.Load())
		}
		if err := session.Close(); err != nil {
			t.Errorf("it did not end with its input: %v", err)
		}
	}
}
