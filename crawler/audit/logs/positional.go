package logs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file reads the formats in which a field is known by its place.

// A field is a word of a line, or what stands in quotes or in brackets.
type field struct {
	text   string
	opener byte // '"', '[', or 0 for a word
}

func (f field) quoted() bool    { return f.opener == '"' }
func (f field) bracketed() bool { return f.opener == '[' }

func isGap(c byte) bool { return c == ' ' || c == '\t' }

// appendFields returns nil for a line that ends inside quotes.
func appendFields(fields []field, line string) []field {
	for line != "" {
		if isGap(line[0]) {
			line = line[1:]
			continue
		}
		next, length := nextField(line)
		if length == 0 {
			return nil
		}
		fields, line = append(fields, next), line[length:]
	}
	return fields
}

// nextField returns the field that a text starts with and its length, which is 0 if its quote is never closed.
func nextField(text string) (field, int) {
	// No server puts more than a time or a name in brackets.
	const longestBracket = 100
	switch text[0] {
	case '"':
		return nextQuoted(text)
	case '[':
		// An IPv6 address with its port is a word.
		end := strings.IndexByte(text[:min(len(text), longestBracket)], ']')
		if end > 0 && !strings.HasPrefix(text[end:], "]:") {
			return field{text[1:end], '['}, end + 1
		}
	}
	// A word also ends at a quote, as in ua="Googlebot".
	end := 1
	for end < len(text) && !isGap(text[end]) && text[end] != '"' {
		end++
	}
	return field{text: text[:end]}, end
}

// nextQuoted undoes the server's escapes.
func nextQuoted(text string) (field, int) {
	if plain, _, closed := strings.Cut(text[1:], `"`); closed && !strings.Contains(plain, `\`) {
		return field{plain, '"'}, len(plain) + 2
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			plain, err := strconv.Unquote(text[:i+1])
			if err != nil {
				plain = text[1:i]
			}
			return field{plain, '"'}, i + 1
		}
	}
	return field{}, 0
}

func isRequestLine(f field) bool { return f.quoted() && targetOf(f.text) != "" }

// parseCommon reads the common and combined formats, with further fields anywhere among theirs:
//
//	client identity user [time] "request" status bytes "referrer" "user agent"
func parseCommon(fields []field) (request, bool) {
	at := slices.IndexFunc(fields, isRequestLine)
	if at < 0 {
		// The client sent something else than HTTP.
		at = slices.IndexFunc(fields, field.quoted)
	}
	if at < 0 || !slices.ContainsFunc(fields[:at], field.bracketed) {
		return request{}, false
	}
	before, after := fields[:at], fields[at+1:]
	statusAt := slices.IndexFunc(after, func(f field) bool { return isStatus(f.text) || f.text == "000" || f == field{text: "-"} })
	if statusAt < 0 || holdsAnotherLine(after) {
		return request{}, false
	}
	r := request{client: clientAmong(before), target: targetOf(fields[at].text), status: after[statusAt].text}
	for _, f := range before {
		if f.bracketed() && r.time.IsZero() {
			r.time = parseTime(f.text)
		}
	}
	r.userAgent, r.noAgentField = agentAmong(after[statusAt+1:])
	r.took = requestTimeAmong(after[statusAt+1:])
	return r, true
}

// requestTime matches nginx's $request_time, with or without a label.
var requestTime = regexp.MustCompile(`^(?:(?:rt|request_time|req_time|reqtime)[=:])?(\d+\.\d{3})[,;]?$`)

// requestTimeAmong returns how long a request took, if the log is nginx's and so stamps its end.
// Only nginx writes seconds with three decimals. Apache and Traefik stamp the start.
func requestTimeAmong(fields []field) time.Duration {
	for _, f := range fields {
		if !strings.Contains(f.text[max(0, len(f.text)-5):], ".") {
			continue
		}
		if match := requestTime.FindStringSubmatch(f.text); match != nil {
			return parseDuration(match[1], time.Second)
		}
	}
	return 0
}

// holdsAnotherLine reports whether a lost line ending has joined two requests, of which only one would count.
func holdsAnotherLine(fields []field) bool {
	at := slices.IndexFunc(fields, field.bracketed)
	return at >= 0 && slices.ContainsFunc(fields[at:], isRequestLine)
}

// clientAmong returns the last address before the time, since a virtual host's comes first. Of a list, it takes the first.
func clientAmong(fields []field) (client string) {
	for _, f := range fields {
		text, _, isList := strings.Cut(f.text, ",")
		if f.bracketed() && client != "" {
			break
		}
		if text == "-" || !addressOf(text).IsValid() {
			continue
		}
		client = text
		if isList {
			break
		}
	}
	return client
}

// noAgent matches the other things that servers log in quotes: nothing, a URL, addresses, a number or a host's name.
var noAgent = regexp.MustCompile(`^(?:-?|[a-z-]+://\S*|[\da-f.:, ]+|[a-z\d.-]+\.[a-z]+(?::\d+)?)$`)

// agentAmong picks the User-Agent from the fields after the status. The first in quotes is the referrer, unless it is alone.
func agentAmong(fields []field) (userAgent string, noField bool) {
	quoted := make([]string, 0, 4)
	for _, f := range fields {
		if f.quoted() {
			quoted = append(quoted, f.text)
		}
	}
	switch {
	case len(quoted) == 0, len(quoted) == 1 && noAgent.MatchString(quoted[0]):
		return "", true
	case len(quoted) <= 2:
		return quoted[len(quoted)-1], false
	}
	at := slices.IndexFunc(quoted[1:], func(text string) bool { return !noAgent.MatchString(text) })
	return quoted[1+max(at, 0)], false
}

// parseLoadBalancer reads the logs of AWS's Application Load Balancer, and of its Classic one, which lack the type:
//
//	type time name client:port target:port seconds seconds seconds status status bytes bytes "request" "user agent" ...
func parseLoadBalancer(fields []field) (request, bool) {
	const timeAt, clientAt, secondsAt, statusAt, requestAt, agentAt = 0, 2, 4, 7, 11, 12
	at := slices.IndexFunc(fields, field.quoted)
	if at < requestAt || at == len(fields)-1 {
		return request{}, false
	}
	// The Classic one stamps a request's start, and the other its end.
	stampsEnd := at > requestAt
	fields = fields[at-requestAt:]
	// The port is always there, and an IPv6 address need not be in brackets.
	client := fields[clientAt].text
	client = strings.Trim(client[:max(0, strings.LastIndexByte(client, ':'))], "[]")
	r := request{
		client: client, time: parseTime(fields[timeAt].text), target: targetOf(fields[requestAt].text),
		status: fields[statusAt].text, userAgent: fields[agentAt].text,
	}
	for i := secondsAt; stampsEnd && i < statusAt; i++ {
		r.took += parseDuration(fields[i].text, time.Second)
	}
	return r, addressOf(client).IsValid() && fields[agentAt].quoted() && !slices.ContainsFunc(fields[agentAt+1:], isRequestLine)
}
