package sitemap

import (
	"bytes"
	"fmt"
	"regexp"
)

var absoluteURL = regexp.MustCompile(`^(?i:https?)://\S`)

// readText reads one absolute URL a line. It passes over blank lines and
// comments, and reports other lines. Text made mostly of those is no sitemap.
func (s *Sitemap) readText(body []byte) error {
	if bytes.IndexByte(body, '\r') >= 0 {
		body = bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
		body = bytes.ReplaceAll(body, []byte("\r"), []byte("\n"))
	}
	var number, others, firstOther int
	for line := range bytes.Lines(body) {
		number++
		if others > MaxURLs {
			break
		}
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0 || line[0] == '#':
		case absoluteURL.Match(line):
			if err := s.add(&s.Pages, string(line)); err != nil {
				return err
			}
		default:
			others++
			if others == 1 {
				firstOther = number
			}
		}
	}
	if len(s.Pages) == 0 || others > len(s.Pages) {
		s.Pages = nil
		return ErrNotSitemap
	}
	if others > 0 {
		return fmt.Errorf("sitemap line %d is not a URL: start each line with http:// or https://", firstOther)
	}
	return nil
}
