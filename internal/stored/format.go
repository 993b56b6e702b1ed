package stored

// A state begins at format 1. It is raised to format 2 just before it first holds something
// that a reader of format 1 would misread, so a plain crawl can still be opened by the first release.
const (
	Format1 = 1
	Format2 = 2
)

// Format returns the least format that can hold a crawl with these settings.
func (s *Settings) Format() int {
	r := &s.Reading
	readsMore := r.Text != "" || r.Content != nil || r.Drop != nil || r.Assets || r.Render != "" && r.Render != "never"
	if readsMore || s.Scope == "path" || s.IgnoreParams != nil || s.CheckExternal {
		return Format2
	}
	return Format1
}
