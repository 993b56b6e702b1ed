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
	var others, firstOther int
	for number := 1; len(body) > 0 && others <= MaxURLs; number++ {
		var line []byte
		line, body = cutLine(body)
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0 || line[0] == '#':
		case absoluteURL.Match(line):
			if err := s.add(&s.Pages, string(line)); err != nil {
				return err
			}
		default:
			if others++; others == 1 {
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

// cutLine splits text at its first LF, CRLF or CR.
func cutLine(text []byte) (line, rest []byte) {
	for i, c := range text {
		if c == '\r' {
			return text[:i], bytes.TrimPrefix(text[i+1:], []byte("\n"))
		}
		if c == '\n' {
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}
