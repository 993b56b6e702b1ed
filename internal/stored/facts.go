package stored

import "github.com/mannerbot/mannerbot/robots"

// AuditName is that of an audit's processor.
const AuditName = "audit"

// Facts are those of an entry that an audit reads: the crawler's, as in process.Facts, and its own.
type Facts struct {
	Tags     []robots.Tag `json:"tags,omitempty"`
	Links    []string     `json:"links,omitempty"`
	Misnamed bool         `json:"misnamed,omitempty"`
	Audit
}

// UnmarshalJSON finds the audit's facts under its name or, up to format 2, among the others.
func (f *Facts) UnmarshalJSON(data []byte) error {
	type plain Facts
	all := struct {
		*plain
		Of struct{ Audit *Audit }
	}{plain: (*plain)(f)}
	all.Of.Audit = &f.Audit
	return Decode(data, &all)
}
