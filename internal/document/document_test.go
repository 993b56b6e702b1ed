package document

import (
	"errors"
	"net/http"
	"testing"

	"github.com/mannerbot/mannerbot/internal/content"
)

func TestEachKindOfFile(t *testing.T) {
	for _, c := range []struct {
		path, mediaType, body string
		title, text           string
		err                   error
	}{
		{"/a", "text/html", "<p>One <b>two</b>", "", "One **two**", nil},
		{"/a", "application/xhtml+xml", "<script>//<![CDATA[\n</script><pre><![CDATA[a<b]]></pre>", "", "```\na<b\n```", nil},
		{"/a", "text/markdown", "\uFEFF```\r\n# no\r\n```\r\n# Leeks\r\n", "Leeks", "```\n# no\n```\n# Leeks", nil},
		{"/A.MD?raw=1", "text/plain", "# Leeks", "Leeks", "# Leeks", nil},
		{"/a.md", "application/octet-stream", "# Leeks", "Leeks", "# Leeks", nil},
		{"/a", "text/plain; charset=iso-8859-1", "\n  # Caf\xe9\x1b\n", "", "  # Café\uFFFD", nil},
		{"/a", "text/plain", "\xff\xfeH\x00i\x00", "", "Hi", nil},
		{"/a", "text/plain", "PK\x03\x04\x00\x00", "", "", ErrNoReader},
		{"/a.md", "application/octet-stream", "\x00\x01", "", "", ErrNoReader},
		{"/a", "application/json", "{}", "", "", ErrNoReader},
		{"/a", "text/html", "%PDF-1.4", "", "", ErrPDFNotLinked},
		{"/a", "application/octet-stream", "\n%PDF-1.4", "", "", ErrPDFNotLinked},
	} {
		source := Source{URL: "https://a.test" + c.path, Header: http.Header{"Content-Type": {c.mediaType}}, Body: []byte(c.body)}
		got, err := Read(t.Context(), source, content.Markdown, nil)
		if got.Title != c.title || got.Text != c.text || !errors.Is(err, c.err) {
			t.Errorf("%s %q: %q, %q, %v", c.mediaType, c.body, got.Title, got.Text, err)
		}
	}
}
