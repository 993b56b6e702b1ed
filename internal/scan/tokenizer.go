package scan

import "bytes"

// attributes holds the undecoded values that a crawler reads from a tag.
// An absent one is nil; an empty one is not.
type attributes struct {
	href, src, rel, name, content, httpEquiv, method []byte
	xlinkHref, shadowRootMode                        []byte

	unclosed    bool // some attribute's name starts with <
	selfClosing bool
}

// set keeps the first value of each attribute that matters.
func (a *attributes) set(name, value []byte) {
	var buf [longestName]byte
	var field *[]byte
	switch string(lowerName(&buf, name)) {
	case "href":
		field = &a.href
	case "src":
		field = &a.src
	case "data-method", "data-turbo-method":
		field = &a.method
	case "rel":
		field = &a.rel
	case "name":
		field = &a.name
	case "content":
		field = &a.content
	case "http-equiv":
		field = &a.httpEquiv
	case "xlink:href":
		field = &a.xlinkHref
	case "shadowrootmode":
		field = &a.shadowRootMode
	default:
		a.unclosed = a.unclosed || name[0] == '<'
		return
	}
	if *field == nil {
		*field = value
	}
}

// tokenizer steps through the tags that matter. Its position only grows.
type tokenizer struct {
	page []byte
	pos  int
	// skipped is where the last skip ended, or would have. No stretch is tried twice.
	skipped int

	// The current tag.
	element element
	start   int // of its name
	tagName []byte
	closing bool
	attributes
}

// next moves to the next tag that matters. A tag that the end of the page cuts
// short does not count.
func (t *tokenizer) next() bool {
	page, i := t.page, t.pos
	for {
		i = t.skipFrom(i)
		i = find(page, i, '<') + 1
		if i+1 >= len(page) {
			t.pos = len(page)
			return false
		}
		closing := page[i] == '/'
		if closing {
			i++
		}
		if !is(page[i], letter) {
			if closing || page[i] == '?' {
				i = find(page, i, '>')
			} else if page[i] == '!' {
				i = declarationEnd(page, i+1)
			}
			continue
		}

		start := i
		i = skipUntil(page, i+1, endsTagName)
		name := page[start:i]
		element := elementOf(name)
		if element == tagOther || closing && !element.hasEndThatMatters() {
			i = tagEnd(page, i, nil)
			continue
		}
		t.element, t.start, t.tagName, t.closing, t.attributes = element, start, name, closing, attributes{}
		t.pos = tagEnd(page, i, &t.attributes)
		return t.pos <= len(page)
	}
}

// skipFrom returns the position from which tags must be read one by one.
func (t *tokenizer) skipFrom(i int) int {
	if i < t.skipped {
		return i
	}
	to, inText := skipTags(t.page, i)
	t.skipped = to
	if inText {
		return to
	}
	return i
}

// tag returns the text of the current start tag.
func (t *tokenizer) tag() []byte { return t.page[t.start-len("<") : t.pos] }

// tagEnd reads from the end of a tag's name, storing what it finds in attrs
// unless that is nil. It returns the position after the tag's >, which is past
// len(page) if there is none.
func tagEnd(page []byte, i int, attrs *attributes) int {
	for i < len(page) && page[i] != '>' {
		if is(page[i], space|slash) {
			if attrs != nil {
				attrs.selfClosing = page[i] == '/'
			}
			i++
			continue
		}

		nameStart := i
		nameEnd := skipUntil(page, i+1, endsTagName|equals) // a name may start with =
		i = skipWhile(page, nameEnd, space)
		valueStart, valueEnd := i, i
		if i < len(page) && page[i] == '=' {
			i = skipWhile(page, i+1, space)
			if i < len(page) && is(page[i], quote) {
				valueStart, valueEnd = i+1, find(page, i+1, page[i])
				i = valueEnd + 1
			} else {
				valueStart, valueEnd = i, skipUntil(page, i, space|greater)
				i = valueEnd
			}
		}
		if attrs != nil {
			attrs.selfClosing = false
			attrs.set(page[nameStart:nameEnd], page[valueStart:valueEnd:valueEnd])
		}
	}
	return i + 1
}

// declarationEnd finds the > that ends a comment or doctype, from after its <!.
func declarationEnd(page []byte, i int) int {
	if !bytes.HasPrefix(page[i:], []byte("--")) {
		return find(page, i, '>')
	}
	text := i + len("--")
	for end := text; ; end++ {
		end = find(page, end, '>')
		// The opening dashes count towards --> but not towards --!>.
		if end == len(page) || bytes.HasSuffix(page[i:end], []byte("--")) || bytes.HasSuffix(page[text:end], []byte("--!")) {
			return end
		}
	}
}

// rawText reads the content of the current element as text, up to its end tag.
func (t *tokenizer) rawText() []byte {
	start := t.pos
	switch t.element {
	case tagPlaintext:
		t.pos = len(t.page)
	case tagScript:
		t.pos = scriptEnd(t.page, start)
	default:
		t.pos = rawTextEnd(t.page, start, t.tagName)
	}
	return t.page[start:t.pos]
}

// rawTextEnd finds the end tag with the given name.
func rawTextEnd(page []byte, i int, name []byte) int {
	for ; ; i++ {
		i = find(page, i, '<')
		if i == len(page) || startsEndTag(page[i+1:], name) {
			return i
		}
	}
}

// scriptEnd finds a script's end tag. Between <!-- and -->, an inner <script>
// takes the next </script> for itself.
func scriptEnd(page []byte, i int) int {
	name := []byte("script")
	var escaped, inner bool
	for ; ; i++ {
		if escaped {
			i = skipUntil(page, i, less|greater)
		} else {
			i = find(page, i, '<')
		}
		if i == len(page) {
			return i
		}
		switch rest := page[i+1:]; {
		case page[i] == '>':
			if bytes.HasSuffix(page[:i], []byte("--")) {
				escaped, inner = false, false
			}
		case startsEndTag(rest, name):
			if !inner {
				return i
			}
			inner = false
		case escaped:
			inner = inner || startsName(rest, name)
		default:
			escaped = bytes.HasPrefix(rest, []byte("!--"))
		}
	}
}

// startsEndTag reports whether text, which follows a <, closes the named element.
func startsEndTag(text, name []byte) bool {
	return len(text) > 0 && text[0] == '/' && startsName(text[1:], name)
}

func startsName(text, name []byte) bool {
	return len(text) > len(name) && is(text[len(name)], endsTagName) && equalFold(text[:len(name)], name)
}
