package inspect

import (
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// IsNotFound reports whether an HTML page in UTF-8 has the title or the heading of an error page, and little else.
func IsNotFound(url weburl.URL, text []byte) bool {
	page := Page{URL: url, Document: &scan.Document{}}
	page.Document.Read(text)
	return page.saysNotFound(readOutline(text))
}
