package logs

import (
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A request is what a log line says.
type request struct {
	client    string
	time      time.Time     // zero if the line has none that can be read
	took      time.Duration // how long before that time the request began, where the log tells
	target    string        // a path or an absolute URL; "" if the client sent neither
	status    string        // as it is logged
	userAgent string
	// noAgentField is set if the server does not log the User-Agent, which is not the same as a client that sends none.
	noAgentField bool
}

// A parser reads the lines of one log, in order. The formats may be mixed.
type parser struct {
	columns []string // named by the latest #Fields directive, in lower case
	fields  []field  // the room for a line's, used again for the next
}

var w3cDirective = regexp.MustCompile(`^(?i)#(version|fields|software|start-date|end-date|date|remark):`)

// readDirective reports whether a line is a heading of the W3C format, and keeps the columns that it names.
func (p *parser) readDirective(line string) bool {
	if !strings.HasPrefix(line, "#") {
		return false
	}
	match := w3cDirective.FindStringSubmatch(line)
	if match != nil && strings.EqualFold(match[1], "fields") {
		p.columns = strings.Fields(strings.ToLower(line[len(match[0]):]))
	}
	return match != nil
}

// parse reads a line in any of the formats.
func (p *parser) parse(line string) (request, bool) {
	if strings.HasPrefix(line, "{") {
		return parseJSON(line)
	}
	if r, ok := parseW3C(line, p.columns); ok {
		return r, true
	}
	p.fields = appendFields(p.fields[:0], line)
	if r, ok := parseCommon(p.fields); ok {
		return r, true
	}
	return parseLoadBalancer(p.fields)
}

// targetOf returns what a request line such as "GET /a HTTP/1.1" asks for.
func targetOf(requestLine string) string {
	_, target, _ := strings.Cut(requestLine, " ")
	if end := strings.LastIndex(target, " HTTP/"); end >= 0 {
		target = target[:end]
	}
	if pathOf(target) == "" {
		return ""
	}
	return target
}

// pathOf returns a target's path without its query, or "" if it is neither a path nor an absolute URL.
func pathOf(target string) string {
	path, _, _ := strings.Cut(withoutOrigin(target), "?")
	return path
}

// withoutOrigin is like pathOf, but keeps the query.
func withoutOrigin(target string) string {
	if strings.HasPrefix(target, "/") {
		return target
	}
	scheme, rest, isURL := strings.Cut(target, "://")
	if !isURL || strings.ContainsAny(scheme, " ?") {
		return ""
	}
	if at := strings.IndexAny(rest, "/?"); at >= 0 {
		return "/" + strings.TrimPrefix(rest[at:], "/")
	}
	return "/"
}

// parseDuration reads a number of some unit. Anything else, and what no request takes, is zero.
func parseDuration(text string, unit time.Duration) time.Duration {
	n, _ := strconv.ParseFloat(text, 64)
	if length := n * float64(unit); length > 0 && length < float64(24*time.Hour) {
		return time.Duration(math.Round(length))
	}
	return 0
}

func isStatus(text string) bool {
	if len(text) != 3 {
		return false
	}
	status, _ := strconv.Atoi(text)
	return status >= 100
}

var timeLayouts = []string{"02/Jan/2006:15:04:05 -0700", time.RFC3339, "2006-01-02T15:04:05Z0700", time.DateTime, "2006/01/02 15:04:05"}

func parseTime(text string) time.Time {
	for _, layout := range timeLayouts {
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
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// addressOf reads an IP address, with or without a port. It returns the zero Addr for anything else.
func addressOf(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap()
}
