package robotstxt

import "regexp"

// prologue is what may stand before the first tag of a page.
const prologue = `^(?is)\s*(?:(?:<\?xml.*?>|<!--.*?-->)\s*)*`

var (
	documentStart = regexp.MustCompile(prologue + `<(?:!doctype|html|head|body)\b`)
	fragmentStart = regexp.MustCompile(prologue + `<[a-z][a-z0-9]*[\s/>]`)
)

// IsHTML reports whether a server has sent a web page in place of a robots.txt.
// Stray tags above a group, such as a warning from PHP, do not make a file a page.
func IsHTML(body []byte) bool {
	text := decode(body[:min(len(body), MaxSize)], RFC)
	return documentStart.MatchString(text) || fragmentStart.MatchString(text) && Parse(text, RFC).Groups == nil
}
