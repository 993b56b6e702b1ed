// Package outage tells a site's bad night from its ordinary losses. A state, a folder and an archive all judge by it.
package outage

// minPages is the least number of pages that make an outage.
const minPages = 3

// A Tally counts how one host's good pages have fared in a new visit. Each is given to one of its methods, once.
// The zero value works.
type Tally struct {
	pages, harmed int
	// replaced has the pages with other content, by the digest of that content.
	replaced map[uint64]group
}

// A group is the pages that now have the same content.
type group struct {
	pages int
	// before is the first one's earlier digest, and differed is set if another had a different one.
	before   uint64
	differed bool
}

// Spare counts a page that is as it was, or whose loss says nothing of the site because nothing leads to it any more.
func (t *Tally) Spare() { t.pages++ }

// Harm counts a page that is lost, refused or emptied.
func (t *Tally) Harm() { t.pages, t.harmed = t.pages+1, t.harmed+1 }

// Replace counts a page that has other content, by the digests of its content.
func (t *Tally) Replace(before, now uint64) {
	if t.replaced == nil {
		t.replaced = map[uint64]group{}
	}
	g, known := t.replaced[now]
	if !known {
		g.before = before
	}
	g.pages, g.differed = g.pages+1, g.differed || before != g.before
	t.pages, t.replaced[now] = t.pages+1, g
}

// IsShared reports whether pages that differed before now all have this content, as they do behind a maintenance page.
func (t *Tally) IsShared(now uint64) bool { return t.replaced[now].differed }

// Count returns how many pages were harmed or became alike, and how many there are.
func (t *Tally) Count() (harmed, pages int) {
	harmed = t.harmed
	for _, g := range t.replaced {
		if g.differed {
			harmed += g.pages
		}
	}
	return harmed, t.pages
}

// IsOutage reports whether more than half of the pages, and at least three, were harmed or became alike.
func (t *Tally) IsOutage() bool {
	harmed, pages := t.Count()
	return harmed >= minPages && 2*harmed > pages
}
