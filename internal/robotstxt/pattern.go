package robotstxt

import (
	"math"
	"strings"
)

// Star stands for a wildcard in a pattern. No canonical literal holds this byte.
const Star = "\x00"

// A Pattern is a rule's value, ready to be matched against a canonical path.
type Pattern struct {
	Prefix   string // the literal text before the first wildcard
	Rest     string // all from there on, with a Star for each wildcard
	Anchored bool   // the path must end where the pattern does
	Priority int    // the longer pattern wins
	Rule     *Line
}

// Allows reports whether the pattern comes from an Allow rule.
func (p *Pattern) Allows() bool { return p.Rule.Key == Allow }

// Beats reports whether p decides a path that q matches too.
func (p *Pattern) Beats(q *Pattern) bool { return p.strength() > q.strength() }

// A strength orders patterns: by length, then Allow, then the earlier line. It holds those three from its high bits down.
type strength uint64

const allowBit strength = 1 << 32

func (p *Pattern) strength() strength {
	s := strength(p.Priority)<<33 | strength(math.MaxUint32-uint32(p.Rule.Number))
	if p.Allows() {
		s |= allowBit
	}
	return s
}

func (s strength) line() int { return int(math.MaxUint32 - uint32(s)) }

func (s strength) key() Key {
	if s&allowBit != 0 {
		return Allow
	}
	return Disallow
}

// Matches reports whether the pattern matches a canonical path.
func (p *Pattern) Matches(path string) bool {
	tail, ok := strings.CutPrefix(path, p.Prefix)
	return ok && matchesTail(p.Rest, p.Anchored, tail)
}

// matchesTail matches what follows the prefix. Taking each literal at its first place never loses a match, so nothing is tried twice.
func matchesTail(rest string, anchored bool, tail string) bool {
	for rest != "" {
		literal := rest[len(Star):]
		rest = ""
		if next := strings.IndexByte(literal, Star[0]); next >= 0 {
			literal, rest = literal[:next], literal[next:]
		} else if anchored {
			return strings.HasSuffix(tail, literal)
		}
		at := strings.Index(tail, literal)
		if at < 0 {
			return false
		}
		tail = tail[at+len(literal):]
	}
	return !anchored || tail == ""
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
	value, p.Anchored = strings.CutSuffix(value, "$")
	prefix, rest, wild := strings.Cut(value, "*")
	p.Prefix = canonicalLiteral(prefix, d)
	if wild {
		var text strings.Builder
		text.Grow(len(Star) + len(rest))
		for literal := range strings.SplitSeq(rest, "*") {
			text.WriteString(Star)
			text.WriteString(canonicalLiteral(literal, d))
		}
		p.Rest = text.String()
	}
	p.Priority = len(p.Prefix) + len(p.Rest)
	if p.Anchored {
		p.Priority++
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
