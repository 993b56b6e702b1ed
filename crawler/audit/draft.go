package audit

import (
	"fmt"

	"github.com/mannerbot/mannerbot/robots/lint"
)

// compareDraft says which pages each bot gains and loses by the draft.
func (a *auditor) compareDraft() {
	if a.home.draft == nil {
		return
	}
	gains, losses, unseen := a.newGrouping(), a.newGrouping(), a.newGrouping()
	// Bots share a finding only if exactly the same pages change for them.
	gatherAlike := func(g *grouping, who *botSet, changed func(*node) bool) {
		pages := a.idsWhere(func(n *node) bool { return who.access[n.id].Changed && n.kind() == Page && changed(n) })
		if pages != nil {
			c := cause{detail: fmt.Sprint(pages)}
			g.add(c, nil, nil, who)
			g.byCause[c].targets = pages
		}
	}
	for _, who := range a.botSetsOf(anyBot) {
		gatherAlike(gains, who, func(n *node) bool { return who.access[n.id].Allowed })
		gatherAlike(losses, who, func(n *node) bool { return who.access[n.id].Blocked })
		gatherAlike(unseen, who, func(n *node) bool { return who.access[n.id].Allowed && !n.fetched() })
	}
	const confirm = "Nothing, if that is meant."
	for _, g := range losses.all() {
		a.report(g, "draft-closes", lint.Note, fmt.Sprintf("The draft closes %s to %s.", a.some(g.targets, "page"), g.bots()), confirm)
	}
	for _, g := range gains.all() {
		a.report(g, "draft-opens", lint.Note, fmt.Sprintf("The draft opens %s to %s.", a.some(g.targets, "page"), g.bots()), confirm)
	}
	for _, g := range unseen.all() {
		a.report(g, "draft-cannot-judge", lint.Note,
			fmt.Sprintf("The crawl never read %s, which the draft opens to %s, so the tags, ads and further links there are unknown.",
				a.some(g.targets, "page"), g.bots()),
			"Audit the site again once the draft is live.")
	}
}
