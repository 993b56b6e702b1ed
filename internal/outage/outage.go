// Package outage tells a site's bad night from its ordinary losses. A state, a folder and an archive all judge by it.
package outage

// MinPages is the least number of pages that make an outage.
const MinPages = 3

// A Page is how one good page has fared. If it is Replaced, Before and Now are the digests of its content.
type Page struct {
	Fate   Fate   `json:"fate,omitempty"`
	Before uint64 `json:"before,omitempty"`
	Now    uint64 `json:"now,omitempty"`
}

// A Tally counts how one host's good pages have fared in a new visit. The zero value works.
type Tally struct {
	pages, lostOrRefused int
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

// Add counts a page, once.
func (t *Tally) Add(p Page) {
	t.pages++
	switch p.Fate {
	case Lost, Refused:
		t.lostOrRefused++
	case Replaced:
		if t.replaced == nil {
			t.replaced = map[uint64]group{}
		}
		g, known := t.replaced[p.Now]
		if !known {
			g.before = p.Before
		}
		g.pages, g.differed = g.pages+1, g.differed || p.Before != g.before
		t.replaced[p.Now] = g
	default:
	}
}

// HasLosses reports whether any page is Lost or Refused.
func (t *Tally) HasLosses() bool { return t.lostOrRefused > 0 }

// HasChanges reports whether any page is Replaced.
func (t *Tally) HasChanges() bool { return len(t.replaced) > 0 }

// IsShared reports whether pages that differed before now all have this content, as they do behind a maintenance page.
func (t *Tally) IsShared(now uint64) bool { return t.replaced[now].differed }

// IsHarmed reports whether a page is Lost or Refused, or has become like others. Ask when all have been added.
func (t *Tally) IsHarmed(p Page) bool {
	return p.Fate == Lost || p.Fate == Refused || p.Fate == Replaced && t.IsShared(p.Now)
}

// Count returns how many pages are harmed, and how many there are.
func (t *Tally) Count() (harmed, pages int) {
	harmed = t.lostOrRefused
	for _, g := range t.replaced {
		if g.differed {
			harmed += g.pages
		}
	}
	return harmed, t.pages
}

// IsOutage reports whether more than half of the pages, and at least three, are harmed.
func (t *Tally) IsOutage() bool { return IsMost(t.Count()) }

// IsMost is [Tally.IsOutage] for counts that are at hand.
func IsMost(harmed, pages int) bool {
	return harmed >= MinPages && 2*harmed > pages
}
