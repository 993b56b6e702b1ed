package gate

import (
	"bytes"
	"context"
	"maps"
	"net/http"
)

// Fetch makes a request, and hands that to send, which keeps the reply. The header and the body may be nil.
func (s *Sender) Fetch(ctx context.Context, method, url string, header http.Header, body []byte, send func(*http.Request) error) error {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	maps.Copy(request.Header, header)
	return send(request)
}
