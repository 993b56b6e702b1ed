package crawler

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
)

const (
	defaultWorkers          = 256
	defaultLease            = 30 * time.Second
	defaultMaxDownloadBytes = 1 << 30
)

// A MissingError refuses to go on with a crawl without something that it had and that is never stored.
// It matches [ErrSettings]. [Crawler.Unset] goes on without.
type MissingError struct {
	// Fields are those of the Crawler, such as "Jar". Headers are the names that its Header lacks.
	Fields, Headers []string
}

func (e *MissingError) Error() string {
	return "the stored crawl had " + strings.Join(e.Fields, " and ") + ": give that again, or name it in Unset"
}

// Unwrap returns [ErrSettings].
func (*MissingError) Unwrap() error { return ErrSettings }

// A Replacement is a kept setting to which a run gives another value. The Logger is warned of each.
type Replacement struct {
	// Field is that of the Crawler, or the name of a processor.
	Field    string
	Old, New any
}

// setDefaults fills in the settings that are not kept.
func (c *Crawler) setDefaults() {
	if c.Store == nil {
		c.Store = &frontier.Memory{}
	}
	c.Workers = min(cmp.Or(c.Workers, defaultWorkers), gate.MaxRequests())
	c.Lease = cmp.Or(c.Lease, defaultLease)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Header = canonical(c.Header)
}

// canonical returns a copy of a header whose names are spelt as net/http looks them up.
func canonical(header http.Header) (copied http.Header) {
	for name, values := range header {
		if copied == nil {
			copied = http.Header{}
		}
		for _, value := range values {
			copied.Add(name, value)
		}
	}
	return copied
}

// settle lays the crawler's settings over those of the runs before it, of which there may be none.
// Afterwards its own fields are the ones in force, and the result is what to store.
func (c *Crawler) settle(before *stored.Settings) (s stored.Settings, replaced []Replacement, err error) {
	s = *cmp.Or(before, &s)
	own, kept := reflect.ValueOf(c).Elem(), reflect.ValueOf(&s).Elem()
	for _, field := range reflect.VisibleFields(kept.Type()) {
		given, old := own.FieldByName(field.Name), kept.FieldByIndex(field.Index)
		if !given.IsValid() {
			continue
		}
		if isEmpty(given) && !slices.Contains(c.Unset, field.Name) {
			given.Set(old.Convert(given.Type()))
		}
		if !isEmpty(old) && !isSameJSON(old.Interface(), given.Interface()) {
			replaced = append(replaced, Replacement{field.Name, old.Interface(), given.Interface()})
		}
		old.Set(given.Convert(old.Type()))
	}
	if c.Compare == CompareContent && c.Text == "" {
		c.Text, s.Text = Markdown, string(Markdown)
	}
	c.MaxBytes, c.MaxDownloadBytes = cmp.Or(c.MaxBytes, gate.DefaultMaxBytes), cmp.Or(c.MaxDownloadBytes, defaultMaxDownloadBytes)
	if c.Agent != "" || c.OtherAgents != nil || before == nil {
		s.Agents = append([]string{cmp.Or(c.Agent, gate.DefaultAgent)}, c.OtherAgents...)
	}
	if before != nil {
		if err := checkFixed(&s, before); err != nil {
			return s, nil, err
		}
		// Notes are kept under the first spelling.
		s.Agents = before.Agents
		if !isSameJSON(s.PageSettings, before.PageSettings) {
			s.PageSettingsSince = time.Now().Truncate(time.Millisecond)
		}
	}
	c.Agent, c.OtherAgents = s.Agents[0], s.Agents[1:]
	return s, replaced, nil
}

func isEmpty(value reflect.Value) bool {
	return value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
}

func isSameJSON(a, b any) bool { return bytes.Equal(stored.Encode(a), stored.Encode(b)) }

// checkFixed refuses another value for the settings that never change.
func checkFixed(now, before *stored.Settings) error {
	switch {
	case !slices.EqualFunc(now.Agents, before.Agents, sameAgent):
		return refuse("the state is of a crawl as %s, and cannot go on as %s: name the same agent, or use a new state",
			strings.Join(before.Agents, " and "), strings.Join(now.Agents, " and "))
	case now.PaceByDomain != before.PaceByDomain:
		by := map[bool]string{false: "host", true: "domain"}
		return refuse("the state's queues are by %s, and cannot be paced by %s: use a new state",
			by[before.PaceByDomain], by[now.PaceByDomain])
	}
	return nil
}

func sameAgent(a, b string) bool {
	a, _, _ = strings.Cut(a, "/")
	b, _, _ = strings.Cut(b, "/")
	return strings.EqualFold(a, b)
}

// secrets names the settings that are given, and whose values are never stored. A header is "Header" and its name.
func (c *Crawler) secrets() (names []string) {
	for _, name := range []string{"Jar", "Login", "Proxy", "Resolve", "Signature"} {
		if !reflect.ValueOf(c).Elem().FieldByName(name).IsZero() {
			names = append(names, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Header)) {
		names = append(names, "Header "+name)
	}
	return names
}

// checkSecrets refuses to go on without one that an earlier run had. A site could answer quite differently.
func checkSecrets(now, before, unset []string) error {
	var missing MissingError
	for _, secret := range before {
		field, header, isHeader := strings.Cut(secret, " ")
		if slices.Contains(now, secret) || slices.Contains(unset, field) {
			continue
		}
		missing.Fields = slices.Compact(append(missing.Fields, field))
		if isHeader {
			missing.Headers = append(missing.Headers, header)
		}
	}
	if missing.Fields == nil {
		return nil
	}
	return &missing
}

// checkUnset refuses a name that is neither a field nor one of the stored processors.
func checkUnset(names []string, processors map[string]*stored.Processor) error {
	for _, name := range names {
		if _, isField := reflect.TypeFor[Crawler]().FieldByName(name); !isField && processors[name] == nil && name != stored.FieldsName {
			return fmt.Errorf("%q cannot be unset, since it is no field of a Crawler and no processor of this crawl: check its spelling", name)
		}
	}
	return nil
}

// depthLimit returns the greatest depth that is fetched.
func depthLimit(maxDepth int) int {
	if maxDepth == 0 {
		return math.MaxInt
	}
	return max(maxDepth, 0)
}
