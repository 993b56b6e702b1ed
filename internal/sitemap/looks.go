package sitemap

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"
)

// StartBytes is how much of a body [Looks] reads. It leaves room for the comments that generators put first.
const StartBytes = 4 << 10

// Looks reports whether a body that starts so is an XML sitemap, an index or a feed. It may be gzipped.
func Looks(start []byte) bool {
	start = start[:min(len(start), StartBytes)]
	for layers := 0; layers < maxGzipLayers && isGzip(start); layers++ {
		start, _ = gunzip(start, StartBytes) // It is cut short, so it ends in an error.
	}
	start = bytes.TrimSpace(toUTF8(start))
	if !bytes.HasPrefix(start, []byte("<")) {
		return false
	}
	start, _ = markIllegal(start)
	d := newDecoder(bytes.NewReader(start))
	for {
		token, err := d.RawToken()
		if err != nil {
			return false
		}
		if element, ok := token.(xml.StartElement); ok {
			return slices.Contains(roots, strings.ToLower(element.Name.Local))
		}
	}
}
