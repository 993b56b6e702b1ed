package content

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/scan"
)

// attributesInUse are all that this package reads. An outline has no others.
var attributesInUse = func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`alt alttext aria-controls aria-expanded aria-hidden aria-label class colspan content
		data-lang data-language data-lazy-src data-src encoding hidden href http-equiv id itemprop lang name property rel role rowspan
		shadowrootmode src start style width xml:lang`) {
		names[name] = true
	}
	return names
}()

// parsePage makes do with an outline where it can. A selector may ask for anything, so it needs the whole tree.
func parsePage(page []byte, selectors *Selectors) (*html.Node, error) {
	if selectors == nil || len(selectors.content)+len(selectors.drop) == 0 {
		if bytes.Count(page, []byte("<")) > 2*maxBoxes {
			return nil, errTooLarge
		}
		if outline := scan.Outline(page, attributesInUse); outline != nil {
			return outline, nil
		}
	}
	return scan.Parse(page)
}
