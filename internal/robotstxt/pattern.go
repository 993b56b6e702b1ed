package robotstxt

import "strings"

// A Pattern is a rule's value, ready to be matched against a canonical path.
type Pattern struct {
	Prefix   string   // the literal text before the first wildcard
	Rest     []string // the literal text after each wildcard
	Anchored bool     // the path must end where the pattern does
	Priority int      // the longer pattern wins
	Rule     *Line
}

// Allows reports whether the pattern comes from an Allow rule.
func (p *Pattern) Allows() bool { return p.Rule.Key == Allow }

// Beats reports whether p decides a path that q matches too: by length, then Allow, then the earlier line.
func (p *Pattern) Beats(q *Pattern) bool {
	if p.Priority != q.Priority {
		return p.Priority > q.Priority
	}
	if p.Allows() != q.Allows() {
		return p.Allows()
	}
	return p.Rule.Number < q.Rule.Number
}

// Matches reports whether the pattern matches a canonical path.
// Taking each literal at its first place never loses a match, so nothing is tried twice.
func (p *Pattern) Matches(path string) bool {
	path, ok := strings.CutPrefix(path, p.Prefix)
	if !ok {
		return false
	}
	for i, literal := range p.Rest {
		if p.Anchored && i == len(p.Rest)-1 {
			return strings.HasSuffix(path, literal)
		}
		at := strings.Index(path, literal)
		if at < 0 {
			return false
		}
		path = path[at+len(literal):]
	}
	return !p.Anchored || path == ""
}

// AppendPatterns appends the patterns of a rule: none for an empty one, and several where a dialect gives it a second meaning.
func AppendPatterns(dst []Pattern, rule *Line, d Dialect) []Pattern {
	if rule.Value == "" {
		return dst
	}
	pattern := Compile(rule.Value, rule, d)
	dst = append(dst, pattern)
	if d == Google {
		// Allowing an index page allows its folder too.
		slash := strings.LastIndexByte(rule.Value, '/')
		if rule.Key == Allow && slash >= 0 && strings.HasPrefix(rule.Value[slash:], "/index.htm") {
			dst = append(dst, Compile(rule.Value[:slash+1]+"$", rule, d))
		}
		return dst
	}
	// In a query a slash delimits nothing, so RFC 9309 takes it and its escape for the same.
	if path, query, _ := strings.Cut(rule.Value, "?"); strings.ContainsAny(query, "/%") {
		plain := slashDecoder.Replace(query)
		for _, spelling := range []string{plain, strings.ReplaceAll(plain, "/", "%2F")} {
			if spelling != query {
				alias := Compile(path+"?"+spelling, rule, d)
				alias.Priority = pattern.Priority
				dst = append(dst, alias)
			}
		}
	}
	return dst
}

var slashDecoder = strings.NewReplacer("%2F", "/", "%2f", "/")

// Compile returns the pattern that a value stands for by itself.
func Compile(value string, rule *Line, d Dialect) Pattern {
	p := Pattern{Rule: rule}
	if value, p.Anchored = strings.CutSuffix(value, "$"); p.Anchored {
		p.Priority++
	}
	prefix, rest, wild := strings.Cut(value, "*")
	p.Prefix = canonicalLiteral(prefix, d)
	p.Priority += len(p.Prefix)
	if wild {
		p.Rest = strings.Split(rest, "*")
		for i, literal := range p.Rest {
			p.Rest[i] = canonicalLiteral(literal, d)
			p.Priority += 1 + len(p.Rest[i])
		}
	}
	return p
}

// Patterns returns the patterns of all the rules of some groups.
func Patterns(groups []*Group, d Dialect) []Pattern {
	count := 0
	for _, group := range groups {
		count += len(group.Rules)
	}
	patterns := make([]Pattern, 0, count)
	for _, group := range groups {
		for i := range group.Rules {
			patterns = AppendPatterns(patterns, &group.Rules[i], d)
		}
	}
	return patterns
}
