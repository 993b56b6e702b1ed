package logs

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file reads the formats in which a field is known by its name: JSON lines and W3C extended.

// An entry holds a line's values by their names in lower case. A nested name is joined with dots.
type entry map[string]string

// The names that servers give to each value, the best first. The rows are for nginx, Caddy, Traefik, Cloudflare and W3C.
var (
	clientNames = []string{
		"remote_addr", "client_ip", "remote_ip", "ip",
		"request.client_ip", "request.remote_ip", "request.remote_addr",
		"clienthost", "clientaddr",
		"clientip",
		"c-ip",
	}
	timeNames = []string{
		"msec", "time_iso8601", "time_local",
		"ts",
		"startutc", "startlocal",
		"edgestarttimestamp",
		"time", "timestamp", "@timestamp",
	}
	statusNames = []string{"status", "status_code", "downstreamstatus", "edgeresponsestatus", "sc-status"}
	// A target has its query, and a path may have that in a field of its own.
	targetNames = []string{"request_uri", "request.uri", "requestpath", "clientrequesturi", "cs-uri"}
	pathNames   = []string{"uri", "path", "url", "clientrequestpath", "cs-uri-stem"}
	queryNames  = []string{"args", "query_string", "cs-uri-query"}
	agentNames  = []string{
		"http_user_agent", "user_agent", "useragent", "agent", "ua",
		"request.headers.user-agent", "request.headers", // Caddy logs the headers that there are.
		"request_user-agent",
		"clientrequestuseragent",
		w3cAgent,
	}
)

const w3cAgent = "cs(user-agent)"

// first returns the value of the first name that has one.
func (e entry) first(names []string) string {
	for _, name := range names {
		if value := e[name]; value != "" && value != "-" {
			return value
		}
	}
	return ""
}

func (e entry) has(name string) bool {
	_, ok := e[name]
	return ok
}

func (e entry) request() (request, bool) {
	e.undoW3CEscapes()
	path := e.first(pathNames)
	if query := e.first(queryNames); path != "" && query != "" && !strings.Contains(path, "?") {
		path += "?" + query
	}
	r := request{
		client: e.first(clientNames), time: parseTime(e.first(timeNames)), status: e.first(statusNames),
		took:      e.took(),
		target:    cmp.Or(e.first(targetNames), targetOf(e["request"]), path),
		userAgent: e.first(agentNames), noAgentField: !slices.ContainsFunc(agentNames, e.has),
	}
	if r.time.IsZero() {
		r.time = parseTime(e["date"] + " " + e["time"])
	}
	return r, r.target != "" || e.has("request")
}

// took returns the duration of a request whose time is that of its end. Traefik and Cloudflare log its start.
func (e entry) took() time.Duration {
	switch {
	case e.has("startutc") || e.has("startlocal") || e.has("edgestarttimestamp"):
		return 0
	case e.has("ts") && e.has("duration"): // Caddy
		if took, err := time.ParseDuration(e["duration"]); err == nil {
			return max(took, 0)
		}
		return parseDuration(e["duration"], time.Second)
	case e.has("time-taken") && !e.has("x-edge-location") && !strings.Contains(e["time-taken"], "."): // IIS
		return parseDuration(e["time-taken"], time.Millisecond)
	}
	return parseDuration(e.first([]string{"request_time", "time-taken"}), time.Second)
}

// undoW3CEscapes restores what the client sent. IIS writes a space as a plus. CloudFront percent-encodes each field once more.
func (e entry) undoW3CEscapes() {
	if e.has(w3cAgent) {
		e[w3cAgent] = strings.ReplaceAll(unescape(unescape(e[w3cAgent])), "+", " ")
	}
	if e.has("x-edge-location") {
		e["cs-uri-stem"], e["cs-uri-query"] = unescape(e["cs-uri-stem"]), unescape(e["cs-uri-query"])
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func parseJSON(line string) (request, bool) {
	var object map[string]any
	if json.Unmarshal([]byte(line), &object) != nil {
		return request{}, false
	}
	e := make(entry, 2*len(object))
	for name, value := range object {
		e.add(strings.ToLower(name), value)
	}
	return e.request()
}

// add keeps a JSON value as text, and of a list the first.
func (e entry) add(name string, value any) {
	// Longer names are none of ours, and joining them could fill the memory.
	const longestKey = 40
	if len(name) > longestKey {
		return
	}
	e[name] = ""
	switch value := value.(type) {
	case string:
		e[name] = value
	case float64:
		e[name] = strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		if len(value) > 0 {
			e.add(name, value[0])
		}
	case map[string]any:
		for inner, value := range value {
			e.add(name+"."+strings.ToLower(inner), value)
		}
	}
}

// parseW3C reads a line by the columns that a #Fields directive has named. Tabs or spaces part its values.
func parseW3C(line string, columns []string) (request, bool) {
	if columns == nil {
		return request{}, false
	}
	values := strings.Split(line, "\t")
	if len(values) == 1 {
		values = strings.Fields(line)
	}
	// Some servers put a value with spaces in quotes.
	if len(values) > len(columns) {
		values = nil
		for _, f := range appendFields(nil, line) {
			values = append(values, f.text)
		}
	}
	if len(values) != len(columns) {
		return request{}, false
	}
	e := make(entry, len(columns))
	for i, name := range columns {
		e[name] = values[i]
	}
	r, _ := e.request()
	return r, pathOf(r.target) != "" || r.target == "*"
}
