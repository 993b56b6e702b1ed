package plain

import (
	"encoding/json"
	"io"
)

// NewJSONEncoder returns an encoder that leaves the ampersands of URLs as they are. What it writes must not go into HTML.
func NewJSONEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
