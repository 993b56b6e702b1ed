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
	nextPath = regexp.MustCompile(`(?i)(?:[,;]?[ \t]+(/|https?://)|,[ \t]*(/?\*\.))`)
	// leadingHost matches the start of a full URL, which people also write without a scheme.
	leadingHost = regexp.MustCompile(`^(?i)(?:https?://[^/?]*|www\.[a-z0-9-]+\.[^/?]+|[a-z0-9-][a-z0-9.-]*\.(?:com|org|net)(?:/|$))`)
	// pathEnding matches what can only be meant for the end of a URL: a file's extension, or a part of a query.
	pathEnding = regexp.MustCompile(`^(?:(?:\.[A-Za-z0-9]{1,5})+\$?$|[?&].)`)
	// hiddenName matches the well-known files and folders whose names look like extensions.
	hiddenName = regexp.MustCompile(`^\.(?:git|svn|hg|bzr|env|ssh|aws|idea|cache|npmrc)\b`)
)

// Fix returns the file with its plain mistakes mended, and all else byte for byte as it was. It mends the
// encoding, invisible characters, directives on one line, misspelt keys, missing colons, full URLs, several
// paths in a rule and missing leading slashes. It leaves HTML and RTF alone. [Diff] shows what that changes.
func Fix(body []byte) []byte { return FixFor("", body) }

// FixFor is [Fix] for the file of a known site, which any URL on it names.
// A full URL stays if it may be another host's, since its path would then close the wrong pages.
func FixFor(site string, body []byte) []byte {
	text := strings.ReplaceAll(decode(body), "\x00", "")
	if robotstxt.IsHTML([]byte(text)) || isRTF(text) {
		return bytes.Clone(body)
	}
	var mended []byte
	if bytes.HasPrefix(body, []byte(bom)) {
		mended = []byte(bom)
	}
	newline, keepHosts := "\n", namesSeveralHosts(site, text)
	for line, end := range linesWithEnds(text) {
		newline = cmp.Or(end, newline)
		mended = append(mended, strings.Join(mend(line, keepHosts), newline)+end...)
	}
	return mended
}

// namesSeveralHosts reports whether the site, the rules and the sitemaps are on more than one host, with or without www.
func namesSeveralHosts(site, text string) bool {
	hosts := map[string]bool{}
	note := func(url string) {
		if start := strings.ToLower(leadingHost.FindString(unquote(url))); start != "" {
			host := strings.Trim(start[strings.Index(start, "//")+1:], "/")
			hosts[strings.TrimPrefix(host, "www.")] = true
		}
	}
	if fullURL.MatchString(site) {
		note(site)
	}
	for line := range linesWithEnds(text) {
		for _, d := range meantBy(line) {
			if d.isRule() || d.key == sitemap {
				for _, url := range splitPaths(d.value) {
					note(url)
				}
			}
		}
	}
	return len(hosts) > 1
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

func meantBy(line string) []directive {
	code, _, _ := strings.Cut(line, "#")
	return readDirective(retype(recode(code)) + line[len(code):]).split()
}

// mend returns the lines that one line was meant to be.
func mend(line string, keepHosts bool) []string {
	var lines []string
	for _, d := range meantBy(line) {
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
			if keepHosts && leadingHost.MatchString(unquote(path)) {
				d.value = unquote(path)
			}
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
		start = max(at[2], at[4])
	}
	paths = append(paths, value[start:])
	if slices.ContainsFunc(paths, func(path string) bool { return isWholeSite(mendPath(path)) }) {
		return []string{value}
	}
	return paths
}

func isWholeSite(path string) bool { return strings.Trim(path, "/*") == "" }

func unquote(value string) string { return strings.Trim(value, `"'`+whiteSpace) }

// isBareHost reports whether a value is a full URL that covers all of its host.
func isBareHost(value string) bool {
	return leadingHost.MatchString(value) && isWholeSite(leadingHost.ReplaceAllString(value, ""))
}

// mendPath returns a value that can match a path.
// A bare host stays: it is nearly always meant for another one, such as a staging site, and its path would close this one.
func mendPath(value string) string {
	if value == "" || isPath(value) {
		return value
	}
	path := unquote(value)
	if path == "" || isBareHost(path) {
		return path
	}
	if pathEnding.MatchString(path) && !hiddenName.MatchString(path) {
		if path[0] == '.' && !strings.ContainsAny(path, "$*?") {
			path += "$" // Otherwise .js would cover .json.
		}
		return "/*" + path
	}
	path = leadingHost.ReplaceAllString(path, "")
	if strings.HasPrefix(path, "./") || strings.HasPrefix(path, "^/") {
		path = path[1:]
	}
	if isPath(path) {
		return path
	}
	return "/" + path
}
