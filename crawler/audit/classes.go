package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/robots"
)

// A class is the bots that take the same groups in the same dialect, and read the site's tags alike.
// The work for each URL and link is done once for a class, not once for a bot.
type class struct {
	agents []robots.Agent
	// files has an element for each origin, says one for each tag set, and access one for each node.
	files  []*file
	says   []robots.Directives
	access []Access
	// banned is set if a group that names these bots leaves them no page, which its author plainly meant.
	banned bool
	// barriers has one for each unreachable page to which some link leads.
	barriers map[id]barrier
	// unsure is set if some pages seem unreachable, but an uninspected one might link to them.
	unsure bool
}

func (a *auditor) judge() {
	a.bots = robots.Agents()
	for _, name := range a.settings.Agents {
		if own, err := robots.NewAgent(name); err == nil && !own.Known() {
			a.bots = append(a.bots, own)
		}
	}
	a.bots = append(a.bots, robots.Agent{Name: "*"})

	byKey := map[string]*class{}
	for _, bot := range a.bots {
		c, key := a.classify(bot)
		if byKey[key] == nil {
			byKey[key], a.classes = c, append(a.classes, c)
		}
		byKey[key].agents = append(byKey[key].agents, bot)
	}
	for i, c := range a.classes {
		a.judgeURLs(c)
		if followsLinks(c.agents[0]) && a.isWhole() {
			a.findUnreachable(c)
		}
		// Many classes come out alike, and one copy is enough.
		if twin := slices.IndexFunc(a.classes[:i], func(other *class) bool { return slices.Equal(other.access, c.access) }); twin >= 0 {
			c.access = a.classes[twin].access
		}
	}
	a.google = a.botSetsOf(named("Googlebot"))[0]
}

// classify returns a new class for a bot, and a key that is equal for bots that belong together.
func (a *auditor) classify(bot robots.Agent) (*class, string) {
	c := &class{}
	var key strings.Builder
	fmt.Fprintln(&key, bot.Dialect == robots.Google, followsLinks(bot), stopsAtFetchLimit(bot))
	if a.wasRefused(bot.Name) || slices.ContainsFunc(a.nodes, func(n *node) bool { return slices.Contains(n.diverted, bot.Name) }) {
		fmt.Fprintln(&key, bot.Name)
	}
	for _, o := range a.origins {
		c.files = append(c.files, a.inForce(o, bot.Name))
		for _, f := range []*file{c.files[o.index], a.live(o, bot.Name)} {
			fmt.Fprintf(&key, "%p", f)
			if f != nil {
				fmt.Fprintln(&key, f.rules(bot).Check("/").Group())
			}
		}
	}
	for _, set := range a.tagSets {
		says := bot.Directives(set.tags)
		c.says = append(c.says, says)
		fmt.Fprint(&key, says.NoIndex, says.NoFollow)
	}
	return c, key.String()
}

func (a *auditor) judgeURLs(c *class) {
	bot := c.agents[0]
	c.access = make([]Access, len(a.nodes))
	anyOpen := false
	for _, n := range a.nodes {
		access := &c.access[n.id]
		access.NoIndex = c.directives(n).NoIndex
		if f := c.files[n.origin.index]; f != nil {
			verdict := f.rules(bot).Check(n.url.Path())
			access.Allowed, access.Blocked, access.Line = verdict.Allowed, !verdict.Allowed, int32(verdict.Line)
		}
		access.Changed = n.origin.draft != nil && access.Allowed != a.liveAllows(bot, n)
		access.Refused = access.Allowed && n.refuses(bot.Name)
		anyOpen = anyOpen || access.Allowed && n.kind() == Page && !n.stale
	}
	home := c.files[a.home.index]
	c.banned = !anyOpen && home != nil && home.rules(bot).Check("/").Group() != "*"
}

func (a *auditor) liveAllows(bot robots.Agent, n *node) bool {
	f := a.live(n.origin, bot.Name)
	return f != nil && f.rules(bot).Check(n.url.Path()).Allowed
}

func (c *class) directives(n *node) robots.Directives {
	if n.tags == nil {
		return robots.Directives{}
	}
	return c.says[n.tags.index]
}

// mayIndex reports whether neither robots.txt nor noindex keeps a URL from these bots.
func (c *class) mayIndex(n *node) bool { return c.access[n.id].Allowed && !c.access[n.id].NoIndex }

// rule returns the line that decides a URL.
func (c *class) rule(n *node) rule { return rule{c.files[n.origin.index], int(c.access[n.id].Line)} }

func (a *auditor) rank(name string) int {
	return slices.IndexFunc(a.bots, func(bot robots.Agent) bool { return strings.EqualFold(bot.Name, name) })
}

// A botSet is those bots of a class that a check is about.
type botSet struct {
	*class
	names []string
}

// botSetsOf returns the wanted bots by class.
func (a *auditor) botSetsOf(wanted func(robots.Agent) bool) (all []*botSet) {
	for _, c := range a.classes {
		who := &botSet{class: c}
		for _, bot := range c.agents {
			if wanted(bot) {
				who.names = append(who.names, bot.Name)
			}
		}
		if who.names != nil {
			all = append(all, who)
		}
	}
	return all
}

// admitted leaves out the bots that are shut out by name, unless a site can hardly do without them.
func (a *auditor) admitted(wanted func(robots.Agent) bool) []*botSet {
	return slices.DeleteFunc(a.botSetsOf(wanted), func(who *botSet) bool {
		return who.banned && !slices.Contains(who.names, "Googlebot") && !slices.Contains(who.names, "Bingbot")
	})
}

func named(names ...string) func(robots.Agent) bool {
	return func(bot robots.Agent) bool { return slices.Contains(names, bot.Name) }
}

var (
	// Closing a page to one of these is no statement about web search.
	isSpecialist      = named("Googlebot-Image", "Googlebot-Video", "Googlebot-News", "GoogleOther", "Storebot-Google", "YandexMobileBot")
	stopsAtFetchLimit = named("Googlebot", "Googlebot-Desktop")
	// These run a page's scripts and apply its styles.
	renders = named("Googlebot", "Googlebot-Desktop", "Bingbot", "Applebot", "YandexBot")
)

func anyBot(robots.Agent) bool { return true }

func searchesWeb(bot robots.Agent) bool { return bot.Purpose == "search" && !isSpecialist(bot) }

// makesRequests is false for a name that exists only in robots.txt.
func makesRequests(bot robots.Agent) bool { return !bot.Known() || bot.UserAgent != "" }

// followsLinks is false for a bot that is handed its URLs by people.
func followsLinks(bot robots.Agent) bool {
	return makesRequests(bot) && bot.Purpose != "user-fetch" && bot.Purpose != "preview"
}
