package lint

import (
	"bytes"
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

var (
	lineEnd  = regexp.MustCompile(`\r\n?|\n`)
	nextPath = regexp.MustCompile(`(?i)[,;]?[ \t]+(/|https?://)`)
	// pathEnding matches what can only be meant for the end of a URL: a file's extension, or a part of a query.
	pathEnding = regexp.MustCompile(`^(?:(?:\.[A-Za-z0-9]{1,5})+\$?$|[?&].)`)
	// hiddenName matches the well-known files and folders whose names look like extensions.
	hiddenName = regexp.MustCompile(`^\.(?:git|svn|hg|bzr|env|ssh|aws|idea|cache|npmrc)\b`)
)

// Fix returns the file with its plain mistakes mended, and all else byte for byte as it was. It mends the
// encoding, invisible characters, directives on one line, misspelt keys, missing colons, full URLs, several
// paths in a rule and missing leading slashes. It leaves HTML and RTF alone. [Diff] shows what that changes.
func Fix(body []byte) []byte {
	text := strings.ReplaceAll(decode(body), "\x00", "")
	if robotstxt.IsHTML([]byte(text)) || isRTF(text) {
		return bytes.Clone(body)
	}
	var mended []byte
	if bytes.HasPrefix(body, []byte(bom)) {
		mended = []byte(bom)
	}
	newline := "\n"
	for line, end := range linesWithEnds(text) {
		newline = cmp.Or(end, newline)
		mended = append(mended, strings.Join(mend(line), newline)+end...)
	}
	return mended
}

// linesWithEnds yields each line of a text and the bytes that end it.
func linesWithEnds(text string) iter.Seq2[string, string] {
	return func(yield func(line, end string) bool) {
		for text != "" {
			line, end := text, ""
			if at := lineEnd.FindStringIndex(text); at != nil {
				line, end = text[:at[0]], text[at[0]:at[1]]
			}
			if text = text[len(line)+len(end):]; !yield(line, end) {
				return
			}
		}
	}
}

// mend returns the lines that one line was meant to be.
func mend(line string) []string {
	code, _, _ := strings.Cut(line, "#")
	var lines []string
	for _, d := range readDirective(retype(recode(code)) + line[len(code):]).split() {
		if d.misspelt() {
			d.name = d.key
		}
		if d.key != "" && !d.hasColon() {
			d.separator = ": "
		}
		if !d.isRule() {
			lines = append(lines, d.String())
			continue
		}
		tail, paths := d.tail, splitPaths(d.value)
		for i, path := range paths {
			d.value, d.tail = mendPath(path), ""
			if i == len(paths)-1 {
				d.tail = tail
			}
			lines = append(lines, d.String())
		}
	}
	return lines
}

// splitPaths returns the paths that a value lists. If one would stand for the whole site,
// as in "/my files /", a stray space is likelier than a list, and the value stays whole.
func splitPaths(value string) []string {
	var paths []string
	start := 0
	for _, at := range nextPath.FindAllStringSubmatchIndex(value, -1) {
		paths = append(paths, strings.TrimRight(value[start:max(start, at[0])], whiteSpace))
		start = at[2]
	}
	paths = append(paths, value[start:])
	if slices.ContainsFunc(paths, func(path string) bool { return strings.Trim(mendPath(path), "/*") == "" }) {
		return []string{value}
	}
	return paths
}

// mendPath returns a value that can match a path.
func mendPath(value string) string {
	if value == "" || isPath(value) {
		return value
	}
	path := strings.Trim(value, `"'`+whiteSpace)
	if path == "" {
		return ""
	}
	if pathEnding.MatchString(path) && !hiddenName.MatchString(path) {
		if path[0] == '.' && !strings.ContainsAny(path, "$*?") {
			path += "$" // Otherwise .js would cover .json.
		}
		return "/*" + path
	}
	path = fullURL.ReplaceAllString(path, "")
	if strings.HasPrefix(path, "./") || strings.HasPrefix(path, "^/") {
		path = path[1:]
	}
	if isPath(path) {
		return path
	}
	return "/" + path
}
