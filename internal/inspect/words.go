package inspect

import (
	"bytes"

	"golang.org/x/net/html"
)

// Words counts those that a page shows. It is quick and rough: a script that writes no spaces has a word for each long run.
func Words(text []byte) (count int) {
	const longestWord = 20 // bytes
	tokens := html.NewTokenizer(bytes.NewReader(text))
	for isShown := true; ; {
		switch tokens.Next() {
		case html.ErrorToken:
			return count
		case html.StartTagToken:
			name, _ := tokens.TagName()
			isShown = string(name) != "script" && string(name) != "style" && string(name) != "noscript"
		case html.TextToken:
			for word := range bytes.FieldsSeq(tokens.Raw()) {
				if isShown {
					count += 1 + len(word)/longestWord
				}
			}
		default:
			isShown = true
		}
	}
}
