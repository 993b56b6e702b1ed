package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// A Wish asks that some bots be blocked from a path, or allowed to fetch it.
// Where two wishes meet, the longer path wins; then a bot wins over a purpose, and a purpose over "*".
type Wish struct {
	// Who is a bot's name, one of [robots.Purposes], or "*" for every group.
	Who string `json:"who"`
	// Path is a pattern, as in a rule. Empty means the whole site, except that
	// Allow then leaves closed what the file closes to all bots, such as an admin folder.
	Path  string `json:"path,omitempty"`
	Allow bool   `json:"allow"`
}

// ParseWishes reads wishes of the form WHO[:PATH]. WHO may be a list with commas.
func ParseWishes(block, allow []string) ([]Wish, error) {
	var wishes []Wish
	for i, text := range slices.Concat(block, allow) {
		names, path, hasPath := strings.Cut(text, ":")
		path = strings.TrimSpace(path)
		switch {
		case strings.HasPrefix(strings.TrimSpace(text), "/") || fullURL.MatchString(text):
			return nil, fmt.Errorf("%q names no bot: write WHO:PATH, such as GPTBot:/drafts/, or *:/drafts/ for all", text)
		case hasPath && path == "":
			return nil, fmt.Errorf("%q has no path after its colon: give one, or drop the colon for the whole site", text)
		}
		for who := range strings.SplitSeq(names, ",") {
			wish := Wish{Who: strings.TrimSpace(who), Path: path, Allow: i >= len(block)}
			if _, _, err := wish.resolve(); err != nil {
				return nil, err
			}
			wishes = append(wishes, wish)
		}
	}
	return wishes, nil
}

// A goal is a wish as it bears on the groups of one name.
type goal struct {
	path  string
	allow bool
	// publicOnly spares what the group for "*" closes below the path.
	publicOnly bool
	rank       rank
}

// A rank is how exactly a wish names its bots.
type rank int

const (
	everyGroup rank = iota
	byPurpose
	byName
)

// compare puts the weaker goal first.
func (g goal) compare(other goal) int {
	return cmp.Or(len(g.path)-len(other.path), int(g.rank-other.rank), strings.Compare(g.order(), other.order()))
}

// order settles ties, so that the order of the wishes does not.
func (g goal) order() string { return fmt.Sprint(g.allow, !g.publicOnly, g.path) }

func (g goal) rule() robotstxt.Line {
	if g.allow {
		return robotstxt.Line{Key: robotstxt.Allow, Value: g.path}
	}
	return robotstxt.Line{Key: robotstxt.Disallow, Value: g.path}
}

// resolve returns a wish's goal and its bots, which are none for "*".
func (w Wish) resolve() (goal, []robots.Agent, error) {
	path, err := patternOf(w.Path)
	if err != nil {
		return goal{}, nil, err
	}
	g := goal{path: path, allow: w.Allow, publicOnly: w.Allow && w.Path == ""}
	if w.Who == "*" {
		return g, nil, nil
	}
	var agents []robots.Agent
	agents, g.rank, err = agentsNamed(w.Who)
	return g, agents, err
}

// patternOf returns a typed path or URL as the value of a rule.
func patternOf(typed string) (string, error) {
	path := typed
	if path == "" || fullURL.MatchString(path) {
		path = "/" + strings.TrimPrefix(fullURL.ReplaceAllString(path, ""), "/")
	}
	switch {
	case !isPath(path):
		return "", fmt.Errorf("the path %q does not start with a slash: write %s", typed, mendPath(path))
	case strings.Contains(path, "#"):
		return "", fmt.Errorf("the path %q has a #, and what follows that never reaches a server: leave it out", typed)
	case !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl):
		return "", fmt.Errorf("the path %q has a control character or is not UTF-8: write such bytes as in a URL, such as %%0A", typed)
	case len(path) > longestQuote:
		return "", fmt.Errorf("a path is over %d bytes long: give its beginning, which covers the rest", longestQuote)
	}
	return strings.ReplaceAll(retype(path), " ", "%20"), nil
}

// agentsNamed returns the bots of a purpose, or the one bot of that name.
func agentsNamed(who string) ([]robots.Agent, rank, error) {
	if agents := robots.AgentsFor(who); len(agents) > 0 {
		return agents, byPurpose, nil
	}
	agent, err := robots.NewAgent(who)
	if err != nil {
		return nil, 0, err
	}
	nearly := func(purpose string) bool {
		return levenshtein.ComputeDistance(bareName(who), bareName(purpose)) <= len(purpose)/5
	}
	if slices.ContainsFunc(append(robots.Purposes(), "ai", "all", "ai-input", "ai-train", "training"), nearly) {
		return nil, 0, fmt.Errorf("%q is neither a bot nor a purpose of bots: the purposes are %s, and * is every bot",
			who, series(robots.Purposes()))
	}
	return []robots.Agent{agent}, byName, nil
}

// goals are all that is asked of a file.
type goals struct {
	every  []goal
	own    map[string][]goal // by the name that a bot looks for first, in lower case
	agents []robots.Agent    // the bots that have goals of their own, in the order asked
}

func goalsOf(wishes []Wish) (*goals, error) {
	all := &goals{}
	for _, wish := range wishes {
		g, agents, err := wish.resolve()
		if err == nil {
			err = all.add(g, agents...)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// add gives a goal to some bots, or with none to every group.
func (all *goals) add(g goal, agents ...robots.Agent) error {
	contradicts := func(other goal) bool { return other.path == g.path && other.rank == g.rank && other.allow != g.allow }
	if agents == nil {
		if slices.ContainsFunc(all.every, contradicts) {
			return fmt.Errorf("%s is both blocked and allowed for *: drop one of the two", g.path)
		}
		all.every = append(all.every, g)
	}
	if all.own == nil {
		all.own = map[string][]goal{}
	}
	for _, agent := range agents {
		token := tokensOf(agent)[0]
		if slices.ContainsFunc(all.own[token], contradicts) {
			return fmt.Errorf("%s is both blocked and allowed for %s: drop one of the two", g.path, groupName(agent))
		}
		all.own[token] = append(all.own[token], g)
		if !slices.ContainsFunc(all.agents, func(a robots.Agent) bool { return strings.EqualFold(a.Name, agent.Name) }) {
			all.agents = append(all.agents, agent)
		}
	}
	return nil
}

// of returns the goals of a name, the weakest first.
func (all *goals) of(token string) []goal {
	list := slices.Clone(all.own[token])
	// A group such as __usage_ai-training states a preference, and binds no bot.
	if token != "" && !strings.HasPrefix(token, "__") {
		list = append(list, all.every...)
	}
	slices.SortFunc(list, goal.compare)
	return slices.Compact(list)
}

// asFile returns a file with a rule for each goal, so that a search can keep clear of their characters.
func (all *goals) asFile() *file {
	text := "User-agent: *\n"
	for _, agent := range append([]robots.Agent{anyBot}, all.agents...) {
		for _, g := range all.of(tokensOf(agent)[0]) {
			text += "Allow: " + g.path + "\n"
		}
	}
	return fileOf([]byte(text))
}

// groupName spells the name that a bot looks for first.
func groupName(agent robots.Agent) string {
	if len(agent.Tokens) == 0 || strings.EqualFold(agent.Name, agent.Tokens[0]) {
		return agent.Name
	}
	return agent.Tokens[0]
}
