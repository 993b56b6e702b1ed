package scan

import (
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// XHTML is the media type in which any element may close itself.
const XHTML = "application/xhtml+xml"

// IsHTML reports whether a result of [MediaType] is a web page.
func IsHTML(mediaType string) bool { return mediaType == "text/html" || mediaType == XHTML }

// MediaType returns a reply's type in lower case, without parameters. If the header names none, the body decides.
func MediaType(header http.Header, body []byte) string {
	mediaType, _ := contentType(header["Content-Type"])
	if mediaType == "" || mediaType == "unknown/unknown" || mediaType == "application/unknown" {
		mediaType, _, _ = strings.Cut(http.DetectContentType(body), ";")
	}
	return mediaType
}

// contentType follows the Fetch standard's "extract a MIME type": the last valid type wins, and keeps the charset
// of an earlier mention. mime.ParseMediaType gives up on headers that browsers read.
func contentType(values []string) (mediaType, charset string) {
	for _, list := range values {
		for list != "" {
			var value string
			value, list = cutUnquoted(list, ',')
			nextType, nextCharset := parseType(value)
			if nextType == "" || nextType == "*/*" {
				continue
			}
			if nextType != mediaType || nextCharset != "" {
				mediaType, charset = nextType, nextCharset
			}
		}
	}
	return mediaType, charset
}

// parseType reads one type and its first charset. As in Chromium, a space ends the type as a semicolon does.
func parseType(value string) (mediaType, charset string) {
	value = strings.TrimLeft(value, " \t\"'")
	end := strings.IndexAny(value, "; \t\"'")
	if end < 0 {
		end = len(value)
	}
	mediaType, parameters := strings.ToLower(value[:end]), strings.TrimLeft(value[end:], `"'`)
	kind, subtype, _ := strings.Cut(mediaType, "/")
	if !httpguts.ValidHeaderFieldName(kind) || !httpguts.ValidHeaderFieldName(subtype) { // which is to say, tokens
		return "", ""
	}
	for parameters != "" && charset == "" {
		var parameter string
		parameter, parameters = cutUnquoted(parameters, ';')
		name, label, _ := strings.Cut(parameter, "=")
		if strings.EqualFold(strings.TrimSpace(name), "charset") {
			charset = strings.Trim(label, " \t\"'")
		}
	}
	return mediaType, charset
}

// cutUnquoted cuts text at the first separator outside double quotes.
func cutUnquoted(text string, separator byte) (before, after string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '\\' && quoted:
			i++
		case text[i] == separator && !quoted:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}
