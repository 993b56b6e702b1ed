package lint

import (
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// A ruleList is the rules that bind one name. A rule that is in no file yet has the number 0.
type ruleList []robotstxt.Line

var dialects = []robotstxt.Dialect{robotstxt.RFC, robotstxt.Google}

func (s *search) compileList(rules ruleList, d robotstxt.Dialect) *ruleSet {
	return s.compile([]*robotstxt.Group{{Rules: rules}}, d)
}

// A region is the paths that some goals speak of, in one dialect.
type region []robotstxt.Pattern

func regionOf(d robotstxt.Dialect, goals ...goal) (r region) {
	for _, g := range goals {
		r = robotstxt.AppendPatterns(r, new(g.rule()), d)
	}
	return r
}

func (r region) holds(path string) bool {
	return slices.ContainsFunc(r, func(p robotstxt.Pattern) bool { return p.Matches(path) })
}

// exceptions returns the goals that overrule the one at an index, in a list that has the weakest first.
func exceptions(goals []goal, i int) []goal {
	return slices.DeleteFunc(slices.Clone(goals[i+1:]), func(g goal) bool { return g.allow == goals[i].allow })
}

// A revision changes a list of rules until it meets some goals, in both dialects.
// No step changes the verdict of a path that its goal does not match. A goal that is met changes nothing.
type revision struct {
	*search
	rules ruleList
	// copied is set if the rules are those of another name, so that no line is lost by leaving one out.
	copied   bool
	wildcard ruleList // the rules for "*"

	goal   goal
	except []goal
}

func (r revision) meet(goals []goal) ruleList {
	for i, g := range goals {
		r.goal, r.except = g, exceptions(goals, i)
		if g.publicOnly {
			r.openPublic()
		} else if !r.met() {
			r.impose()
		}
	}
	return r.rules
}

// obstacles returns the patterns that decide some path of a goal against it.
// Where a goal to block finds a path that no rule matches, the list holds [anything].
func (s *search) obstacles(set *ruleSet, g goal, except []goal) (found []*robotstxt.Pattern) {
	wanted, excepted := &regionOf(set.dialect, g)[0], regionOf(set.dialect, except...)
	if !g.allow && s.find(wanted, anything, func(path string) bool { return set.winner(path) == nil && !excepted.holds(path) }) != "" {
		found = append(found, anything)
	}
	for _, p := range set.opposing(wanted) {
		if s.find(wanted, p, func(path string) bool { return set.winner(path) == p && !excepted.holds(path) }) != "" {
			found = append(found, p)
		}
	}
	return found
}

func (r *revision) obstacles() (found []*robotstxt.Pattern) {
	for _, d := range dialects {
		found = append(found, r.search.obstacles(r.compileList(r.rules, d), r.goal, r.except)...)
	}
	return found
}

func (r *revision) met() bool { return r.obstacles() == nil }

// within reports whether a rule matches only paths that some goals speak of.
func (s *search) within(rule robotstxt.Line, goals ...goal) bool {
	for _, d := range dialects {
		region := regionOf(d, goals...)
		for _, p := range robotstxt.AppendPatterns(nil, &rule, d) {
			if s.find(&p, anything, func(path string) bool { return !region.holds(path) }) != "" {
				return false
			}
		}
	}
	return rule.Value != ""
}

// impose drops the rules that the goal would overrule everywhere, and adds what it takes to beat the rest.
func (r *revision) impose() {
	wanted := r.goal.rule()
	kept := slices.DeleteFunc(slices.Clone(r.rules), func(rule robotstxt.Line) bool {
		if !isPath(rule.Value) {
			// It matches nothing until it is mended, and a copy that closes everything has no use for it even then.
			return r.copied && !r.goal.allow && r.goal.path == "/"
		}
		return (r.copied || rule.Key != wanted.Key) && r.within(rule, r.goal) && !r.within(rule, r.except...)
	})
	r.rules = kept
	if r.met() && !r.needsSaying() {
		return
	}
	r.rules = slices.Concat(kept, ruleList{wanted})
	longer := r.obstacles()
	if longer == nil {
		return
	}
	// Against "Allow: /*.css$", "Disallow: /cart/*.css$" is the rule that a person would write.
	for _, p := range longer {
		narrow := robotstxt.Line{Key: wanted.Key, Value: wanted.Value + strings.TrimPrefix(p.Rule.Value, "/")}
		if len(p.Prefix) <= 1 && r.within(narrow, r.goal) && !slices.Contains(r.rules, narrow) {
			r.rules = append(r.rules, narrow)
		}
	}
	if !r.met() {
		r.rules = slices.Concat(kept, ruleList{lengthened(wanted, longer)})
	}
}

// needsSaying reports whether a goal opens to one name what the rules for "*" close. Without an Allow, that looks like an oversight.
func (r *revision) needsSaying() bool {
	return r.goal.allow && !r.goal.publicOnly && r.goal.rank != everyGroup &&
		!slices.ContainsFunc(r.rules, func(rule robotstxt.Line) bool { return sameRule(rule, r.goal.rule()) }) &&
		r.search.obstacles(r.compileList(r.wildcard, robotstxt.RFC), r.goal, r.except) != nil
}

// lengthened pads a rule with wildcards, which match nothing more but count in its length, until it beats some patterns.
// A rule for one exact path has no room for any.
func lengthened(rule robotstxt.Line, rivals []*robotstxt.Pattern) robotstxt.Line {
	at := len(rule.Value)
	if strings.HasSuffix(rule.Value, "$") {
		at = strings.LastIndex(rule.Value, "*")
	}
	if at < 0 {
		return rule
	}
	length := min(robotstxt.Compile(rule.Value, nil, robotstxt.RFC).Priority, robotstxt.Compile(rule.Value, nil, robotstxt.Google).Priority)
	missing := 0
	for _, p := range rivals {
		missing = max(missing, p.Priority+1-length)
	}
	rule.Value = rule.Value[:at] + strings.Repeat("*", missing) + rule.Value[at:]
	return rule
}

func sameRule(a, b robotstxt.Line) bool { return a.Key == b.Key && a.Value == b.Value }

// openPublic opens the goal's path, and all below it that the rules for "*" do not close by a narrower rule.
func (r *revision) openPublic() {
	public := slices.DeleteFunc(slices.Clone(r.wildcard), func(rule robotstxt.Line) bool {
		return rule.Key == robotstxt.Disallow && !r.compileList(ruleList{rule}, robotstxt.RFC).allows(r.literal(robotstxt.RFC))
	})
	if !slices.ContainsFunc(dialects, func(d robotstxt.Dialect) bool { return r.closesPublic(public, d) }) {
		return
	}
	before := r.rules
	r.impose()
	opened := r.rules

	// Put back each Disallow that closes only what was closed, and is not public.
	candidates := slices.Clone(opened)
	seen := map[string]bool{}
	for _, rule := range opened {
		seen[ruleText(&rule)] = true
	}
	for _, rule := range slices.Concat(before, public) {
		if text := ruleText(&rule); !seen[text] && r.within(rule, r.goal) {
			seen[text] = true
			candidates = append(candidates, rule)
		}
	}
	allows := slices.DeleteFunc(slices.Clone(candidates), func(rule robotstxt.Line) bool { return rule.Key != robotstxt.Allow })
	restored := slices.Clone(candidates[len(opened):])
	for _, d := range dialects {
		allows, was, public := r.compileList(allows, d), r.compileList(before, d), r.compileList(public, d)
		restored = slices.DeleteFunc(restored, func(rule robotstxt.Line) bool {
			return rule.Key == robotstxt.Disallow && (r.closesMore(rule, allows, was) || r.closesMore(rule, allows, public))
		})
	}
	r.rules = slices.Concat(opened, r.withoutIdleAllows(restored, opened))
}

// literal returns the goal's path as a URL would have it.
func (r *revision) literal(d robotstxt.Dialect) string { return regionOf(d, r.goal)[0].Prefix }

// closesPublic reports whether the rules close a path of the goal that the public rules leave open.
func (r *revision) closesPublic(public ruleList, d robotstxt.Dialect) bool {
	own, others := r.compileList(r.rules, d), r.compileList(public, d)
	wanted, excepted := regionOf(d, r.goal), regionOf(d, r.except...)
	closed := func(path string) bool { return wanted.holds(path) && !excepted.holds(path) && !own.allows(path) }
	return closed(r.literal(d)) || r.disputes(own, others, closed) != nil || r.disputes(others, own, closed) != nil
}

// closesMore reports whether a Disallow, with some Allows, would close a path that a set leaves open.
func (s *search) closesMore(rule robotstxt.Line, allows, set *ruleSet) bool {
	for _, p := range robotstxt.AppendPatterns(nil, &rule, set.dialect) {
		closes := func(path string) bool {
			exception := allows.winner(path)
			return (exception == nil || p.Beats(exception)) && set.allows(path)
		}
		meets := func(q *robotstxt.Pattern) bool { return s.find(&p, q, closes) != "" }
		if meets(anything) || slices.ContainsFunc(set.byKey[robotstxt.Allow], meets) {
			return true
		}
	}
	return false
}

// withoutIdleAllows drops the Allows that meet no Disallow of their own list or of another.
func (s *search) withoutIdleAllows(rules, others ruleList) ruleList {
	needed := map[string]bool{}
	for _, d := range dialects {
		set := s.compileList(slices.Concat(rules, others), d)
		for _, p := range set.byKey[robotstxt.Allow] {
			if slices.ContainsFunc(set.opposing(p), func(q *robotstxt.Pattern) bool { return p.Beats(q) && s.find(p, q, anyPath) != "" }) {
				needed[p.Rule.Value] = true
			}
		}
	}
	return slices.DeleteFunc(rules, func(rule robotstxt.Line) bool { return rule.Key == robotstxt.Allow && !needed[rule.Value] })
}
