package output

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	// With these bounds a name fits in the 260 characters that Windows allows a path, with room for the folder's own.
	maxPartBytes = 64
	maxNameBytes = 180
)

var (
	unsafeRun = regexp.MustCompile(`[^\pL\pM\pN._+-]+`)
	// Windows takes these for devices, whatever their extension.
	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|(com|lpt)[0-9¹²³])(\.|$)`)
)

// pageName returns the path of a page's file, such as example.com/guide/intro.md. It depends on nothing but the URL
// and the variant, so it is the same in every run.
//
// A name that does not spell out its URL ends in "~" and a hash, and no other name has a "~". So no two pages share
// a name, even on a disk that ignores letter case.
func pageName(address, variant string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, query, hasQuery := strings.Cut(rest, "?")
	host, urlPath, _ := strings.Cut(rest, "/")
	exact := !hasQuery && variant == "" && !strings.Contains(host, "+")

	site := strings.ReplaceAll(host, ":", "+")
	if scheme != "https" {
		site += "+" + scheme
	}
	parts := strings.Split(site+"/"+urlPath, "/")
	last := len(parts) - 1
	exact = exact && parts[last] != "index"
	if parts[last] == "" {
		parts[last] = "index"
	}
	if hasQuery {
		parts[last] += "-" + query
	}

	folder := ""
	for _, part := range parts[:last] {
		// No folder may have the name of a page's file.
		safe := strings.ReplaceAll(safePart(part), ".md", "-md")
		if len(folder)+len(safe) < maxNameBytes-maxPartBytes {
			folder += safe + "/"
		}
	}
	name := folder + safePart(parts[last])
	if !exact || name != strings.Join(parts, "/") {
		sum := sha256.Sum256([]byte(variant + " " + address))
		name += fmt.Sprintf("~%x", sum[:6])
	}
	return name + ".md"
}

// safePart returns a name in lower case that every file system takes, and that is neither hidden nor like a flag.
func safePart(part string) string {
	if decoded, err := url.PathUnescape(part); err == nil {
		part = decoded
	}
	part = unsafeRun.ReplaceAllString(strings.ToLower(part), "-")
	part = strings.ToValidUTF8(part[:min(len(part), maxPartBytes)], "")
	part = strings.Trim(part, ".-")
	if part == "" || deviceName.MatchString(part) {
		return "_" + part
	}
	return part
}
