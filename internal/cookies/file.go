package cookies

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	maxFileBytes = 16 << 20
	exportAgain  = "export the cookies in the Netscape format (cookies.txt), or save them with curl -c"
	// httpOnly starts a line that is a cookie, although it looks like a comment.
	httpOnly = "#HttpOnly_"
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// The fields: domain, subdomains too, path, https only, expiry, name, value. An editor may have made spaces of the tabs.
	withTabs   = regexp.MustCompile(`(?i)^(\S+)\t(true|false)\t([^\t]*)\t(true|false)\t(-?[\d.]*)\t([^\t]*)(?:\t(.*))?$`)
	withSpaces = regexp.MustCompile(`(?i)^(\S+)\s+(true|false)\s+(\S+)\s+(true|false)\s+(-?[\d.]+)\s+(\S+)(?:\s+(.*))?$`)
)

// ReadFile returns a jar that starts with the cookies of a Netscape cookie file, as curl and browser extensions write it.
// An error never shows a cookie's value.
func ReadFile(name string) (http.CookieJar, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cookie file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the cookie file: %w", err)
	}
	jar, err := parseFile(string(text))
	if err != nil {
		return nil, fmt.Errorf("cookie file %s: %w", name, err)
	}
	return jar, nil
}

func parseFile(text string) (*Jar, error) {
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("it is over %d MiB: export only the cookies of the sites to crawl", maxFileBytes>>20)
	}
	if json.Valid([]byte(text)) {
		return nil, errors.New("it is JSON: " + exportAgain)
	}
	jar := NewJar()
	var number, live, expired int
	for line := range strings.Lines(lineEnds.Replace(text)) {
		number++
		line, isHTTPOnly := strings.CutPrefix(strings.TrimSpace(line), httpOnly)
		if line == "" || line[0] == '#' {
			continue
		}
		u, cookie, err := parseLine(line)
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d %w: %s", number, err, exportAgain)
		case !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now()):
			expired++
		default:
			live++
			cookie.HttpOnly = isHTTPOnly
			jar.give(u, cookie)
		}
	}
	switch {
	case live > 0:
		return jar, nil
	case expired > 0:
		return nil, errors.New("every cookie in it has expired: log in again, and " + exportAgain)
	}
	return nil, errors.New("it holds no cookies: " + exportAgain)
}

// parseLine returns a line's cookie, and a URL that could have set it.
func parseLine(line string) (*url.URL, *http.Cookie, error) {
	fields := withTabs.FindStringSubmatch(line)
	if fields == nil {
		fields = withSpaces.FindStringSubmatch(line)
	}
	if fields == nil {
		return nil, nil, errors.New("does not have a cookie's fields (domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name, value)")
	}
	domain, subdomains, path, secure, expiry, name, value := fields[1], fields[2], fields[3], fields[4], fields[5], fields[6], fields[7]
	root, err := weburl.Parse("https://" + bracketed(strings.TrimPrefix(domain, ".")))
	if err != nil || strings.Contains(domain, "/") {
		return nil, nil, errors.New("does not start with a host name")
	}
	if !isSendable(name, value) {
		return nil, nil, fmt.Errorf("has a cookie that is over %d bytes, or holds a semicolon or a control character", maxCookieBytes)
	}
	u := &url.URL{Scheme: "https", Host: root.Host(), Path: "/"}
	cookie := &http.Cookie{Path: path, Secure: strings.EqualFold(secure, "true")}
	setPair(cookie, name, value)
	if strings.EqualFold(subdomains, "true") && u.Host == u.Hostname() {
		cookie.Domain = u.Host
	}
	// Zero, a negative number and none all mean a session cookie.
	if seconds, _ := strconv.ParseFloat(expiry, 64); seconds > 0 {
		cookie.Expires = time.Unix(int64(min(seconds, float64(time.Now().Unix()+maxAgeSeconds))), 0)
	}
	return u, cookie, nil
}

// bracketed writes an IPv6 address as a URL has it.
func bracketed(host string) string {
	if strings.Count(host, ":") > 1 && !strings.HasPrefix(host, "[") {
		return "[" + host + "]"
	}
	return host
}
