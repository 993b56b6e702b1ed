// Package urllist reads the URLs in a list, which has one a line or is a table that a spreadsheet saved.
package urllist

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// heading matches the title of a column of URLs. No public host is named so.
	heading = regexp.MustCompile(`(?i)^((top|landing|full|page|source|target|destination|final|start|seed|site|web|website)[ _-]?)?` +
		`(ur[li]s?|links?|address(es)?|adresse|pages?|paths?|seeds?|sites?|websites?|domains?|loc)$`)
	hasScheme = regexp.MustCompile(`(?i)^https?://`)
	// likeURL matches a whole URL, a path, or what starts with a host's name or address.
	likeURL = regexp.MustCompile(`(?i)^(\w+://|/|\[[\da-f:]+\]|` +
		`(localhost|[\pL\d_.-]+\.\pL[\pL\d-]+\.?|\d+(\.\d+){3}|\pL[\w-]*:\d+)([:/?#]|$))`)

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "")
)

// A List is what was read.
type List struct {
	URLs []string
	// Bad has every line that should hold a URL and does not.
	Bad []BadLine
	// Notes are sentences for the user about what was guessed or passed over.
	Notes []string
}

// A BadLine is a line's number, from 1, and what is wrong with it.
type BadLine struct {
	Number int
	Err    error
}

// Read reads a list in UTF-8, or in UTF-16 with a BOM. check judges each URL.
func Read(in io.Reader, check func(url string) error) (*List, error) {
	data, err := io.ReadAll(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	text := lineEnds.Replace(string(data))
	if strings.ContainsRune(text, 0) {
		return nil, errors.New(`it is not text: save a spreadsheet as "CSV UTF-8", and unpack a compressed list`)
	}
	list := new(List)
	if table, ok := findTable(text); ok {
		table.read(text, list, check)
	} else {
		readLines(text, list, check)
	}
	return list, nil
}

func (l *List) add(line int, url string, check func(string) error) {
	if !utf8.ValidString(url) {
		l.refuse(line, fmt.Errorf(`%q is not in UTF-8: save the list as UTF-8 or "CSV UTF-8"`, url))
	} else if err := check(url); err != nil {
		l.refuse(line, err)
	} else {
		l.URLs = append(l.URLs, url)
	}
}

func (l *List) refuse(line int, err error) { l.Bad = append(l.Bad, BadLine{line, err}) }

// readLines reads one URL a line. Whatever stands above a heading, and is not like a URL, is a title.
func readLines(text string, list *List, check func(string) error) {
	inTitle := true
	for number, line := range contentLines(text) {
		line = strings.TrimSpace(line)
		if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
			line = strings.TrimSpace(line[1 : len(line)-1])
		}
		switch {
		case strings.Trim(line, ",;") == "":
		case len(line) < 32 && heading.MatchString(line): // The length spares most lines the match.
			if inTitle {
				*list = List{}
			}
			inTitle = false
		default:
			inTitle = inTitle && !likeURL.MatchString(line)
			list.add(number, line, check)
		}
	}
}

// contentLines yields each line that is neither blank nor a comment, with its number.
func contentLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			trimmed := strings.TrimSpace(line)
			if trimmed != "" && trimmed[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}
