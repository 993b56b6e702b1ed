package logs

import (
	"cmp"
	"encoding/json"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// A request is what a log line says.
type request struct {
	client    string
	time      time.Time // zero if the line has none that can be read
	target    string    // a path or an absolute URL; "" if the client sent neither
	userAgent string
}

const combinedTime = "02/Jan/2006:15:04:05 -0700"

// parseLine reads a line in the combined format, or in JSON.
func parseLine(line string) (request, bool) {
	if strings.HasPrefix(line, "{") {
		return parseJSON(line)
	}
	// Servers escape a carriage return, so a bare one joins several lines, of which only the first would count.
	if strings.Contains(line, "\r") {
		return request{}, false
	}
	return parseCombined(line)
}

// parseCombined reads: [host] client identity user [time] "request" status bytes "referrer" "user agent" [more].
func parseCombined(line string) (request, bool) {
	head, _, _ := strings.Cut(line, `] "`)
	open := strings.LastIndexByte(head, '[')
	if open < 0 {
		return request{}, false
	}
	var quoted [3]string
	rest, ok := line[len(head):], false
	for i := range quoted {
		if quoted[i], rest, ok = cutQuoted(rest); !ok {
			return request{}, false
		}
	}
	client, others, _ := strings.Cut(head[:open], " ")
	if second, _, _ := strings.Cut(others, " "); second != "-" && addressOf(second).IsValid() {
		client = second
	}
	return request{client, parseTime(head[open+1:]), targetOf(quoted[0]), quoted[2]}, true
}

// cutQuoted returns the next quoted field, with the server's escapes undone, and what follows it.
func cutQuoted(text string) (field, rest string, ok bool) {
	_, text, _ = strings.Cut(text, `"`)
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			if field = text[:i]; strings.Contains(field, `\`) {
				if plain, err := strconv.Unquote(`"` + field + `"`); err == nil {
					field = plain
				}
			}
			return field, text[i+1:], true
		}
	}
	return "", "", false
}

// targetOf returns what a request line such as "GET /a HTTP/1.1" asks for.
func targetOf(requestLine string) string {
	_, target, _ := strings.Cut(requestLine, " ")
	if end := strings.LastIndex(target, " HTTP/"); end >= 0 {
		target = target[:end]
	}
	if !strings.HasPrefix(target, "/") && !strings.Contains(target, "://") {
		return ""
	}
	return target
}

// parseJSON reads Caddy's fields, and nginx's variables under their own or their usual names.
func parseJSON(line string) (request, bool) {
	var entry map[string]any
	if json.Unmarshal([]byte(line), &entry) != nil {
		return request{}, false
	}
	r := request{time: parseTime(first(entry, "msec", "ts", "time_iso8601", "time_local", "time", "timestamp", "@timestamp"))}
	if caddy, ok := entry["request"].(map[string]any); ok {
		headers, _ := caddy["headers"].(map[string]any)
		r.client, r.target, r.userAgent = first(caddy, "client_ip", "remote_ip", "remote_addr"), first(caddy, "uri"), first(headers, "User-Agent")
		return r, r.target != ""
	}
	r.client = first(entry, "remote_addr", "client_ip", "remote_ip", "ip")
	path := first(entry, "uri", "path", "url")
	if query := first(entry, "args", "query_string"); path != "" && query != "" && query != "-" && !strings.Contains(path, "?") {
		path += "?" + query
	}
	r.target = cmp.Or(first(entry, "request_uri"), targetOf(first(entry, "request")), path)
	for _, key := range []string{"http_user_agent", "user_agent", "useragent", "agent", "ua"} {
		if userAgent, ok := entry[key].(string); ok {
			r.userAgent = userAgent
			return r, r.target != "" || entry["request"] != nil
		}
	}
	return request{}, false
}

// first returns, as text, the value of the first key that has one.
func first(object map[string]any, keys ...string) string {
	for _, key := range keys {
		value := object[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		if number, ok := value.(float64); ok {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
		if text, _ := value.(string); text != "" {
			return text
		}
	}
	return ""
}

func parseTime(text string) time.Time {
	for _, layout := range []string{combinedTime, time.RFC3339, "2006-01-02T15:04:05Z0700", "2006/01/02 15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds > 0) || math.IsInf(seconds, 0) {
		return time.Time{}
	}
	// A count of seconds this large lies thousands of years ahead, so the unit is smaller.
	for seconds > 1e11 {
		seconds /= 1000
	}
	return time.UnixMicro(int64(seconds * 1e6))
}

// addressOf reads an IP address, with or without a port. It returns the zero Addr for anything else.
func addressOf(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap()
}
