package process

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// A Visit is all that a state keeps of one URL.
type Visit struct {
	// Key and Queue name its entry. They are set only on a visit that was read from a state.
	Key, Queue string
	// Record has no URL if the visit left only facts.
	Record Record
	Facts  Facts
	// IsProvisional is set while the record may yet be replaced. Such a record is reported at the end of a run.
	IsProvisional bool
	// NeedsRetry is set if the next run should visit the URL again.
	NeedsRetry bool
}

// Facts are what is kept of a URL besides its record.
type Facts struct {
	// These let a refresh tell whether the content has changed. Digest is zero if there was none.
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	Digest   uint64 `json:"digest,omitempty"`
	// DOMDigest is that of the page as its scripts drew it.
	DOMDigest uint64 `json:"dom_digest,omitempty"`

	// Tags are the headers and meta tags that speak to any bot.
	Tags []robots.Tag `json:"tags,omitempty"`
	// Links are the distinct URLs in scope that a page links to without rel=nofollow, or that a sitemap lists.
	// One on the same origin is only its path, and one may end in a route. They are kept for an audit and under a depth limit.
	Links []string `json:"links,omitempty"`
	// OtherCanonical is the URL that the page names as its canonical one, if that is not its own.
	OtherCanonical string `json:"other_canonical,omitempty"`
	// Misnamed is set if the URL was named as a sitemap, but was read as the web page that it is.
	Misnamed bool `json:"misnamed,omitempty"`

	// Of has each processor's facts, by its name.
	Of map[string]json.RawMessage `json:"of,omitempty"`
}

// FactsOf reads a processor's facts into a pointer. If it has stored none, that stays as it is.
func (v *Visit) FactsOf(processor string, into any) error {
	return stored.Decode(v.Facts.Of[processor], into)
}

// SetFactsOf stores a processor's facts.
func (v *Visit) SetFactsOf(processor string, value any) (err error) {
	if v.Facts.Of == nil {
		v.Facts.Of = map[string]json.RawMessage{}
	}
	if v.Facts.Of[processor], err = json.Marshal(value); err != nil {
		return fmt.Errorf("the facts of the processor %s cannot be stored: %w", processor, err)
	}
	return nil
}

// Encode returns the visit as a store holds it.
func (v *Visit) Encode() (raw frontier.Record, err error) {
	raw = frontier.Record{Open: v.IsProvisional, Retry: v.NeedsRetry, Facts: stored.Encode(&v.Facts)}
	if v.Record.URL == "" {
		return raw, nil
	}
	if raw.Data, err = json.Marshal(&v.Record); err != nil {
		return raw, fmt.Errorf("a field of %s cannot be stored: %w", v.Record.URL, err)
	}
	raw.Outcome = string(v.Record.Outcome)
	raw.Body = stored.Reply{Header: v.Record.Header, Body: v.Record.Body, DOM: v.Record.DOM}.Encode()
	return raw, nil
}

// Decode reads what [Visit.Encode] wrote, in any format of state.
func Decode(raw frontier.Record) (*Visit, error) {
	v := &Visit{Key: raw.Key, Queue: raw.Host, IsProvisional: raw.Open, NeedsRetry: raw.Retry}
	if err := v.Record.decode(raw.Data); err != nil {
		return nil, err
	}
	reply, err := stored.DecodeReply(raw.Body, v.Record.Rendered)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", v.Record.URL, err)
	}
	v.Record.Header, v.Record.Body, v.Record.DOM = reply.Header, reply.Body, reply.DOM
	return v, v.Facts.decode(raw.Facts)
}

func (f *Facts) decode(data []byte) error {
	// Up to format 2, an audit's facts stood among the others.
	all := struct {
		*Facts
		Inspected, Probe, Refused json.RawMessage
	}{Facts: f}
	err := stored.Decode(data, &all)
	if all.Inspected != nil || all.Probe != nil || all.Refused != nil {
		f.Of = map[string]json.RawMessage{stored.AuditName: data}
	}
	return err
}

func (r *Record) decode(data []byte) error {
	if err := stored.Decode(data, r); err != nil || r.Fields == nil {
		return err
	}
	var exact struct{ Fields map[string]any }
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&exact) // It has just been read.
	r.Fields = withFloats(exact.Fields).(map[string]any)
	return nil
}

// withFloats turns each json.Number into a float64, but for those that would then be written as another number.
func withFloats(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			value[name] = withFloats(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withFloats(item)
		}
	case json.Number:
		float, _ := value.Float64()
		written, _ := new(big.Rat).SetString(strconv.FormatFloat(float, 'g', -1, 64))
		if exact, ok := new(big.Rat).SetString(string(value)); ok && exact.Cmp(written) == 0 {
			return float
		}
	}
	return value
}
