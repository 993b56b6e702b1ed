package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

var userNameWords = words("username creator poster")

// isProfile reports whether an address is where forums keep their members' pages.
func isProfile(address string) bool {
	for part := range strings.SplitAfterSeq(address, "/") {
		switch name, _, _ := strings.Cut(strings.TrimSuffix(part, "/"), "?"); name {
		case "u", "user", "users", "member", "members", "profile":
			if name != part {
				return true
			}
		}
	}
	return strings.Contains(address, "member.php") || strings.Contains(address, "memberlist.php")
}

// postAuthors returns the name of each post's author, in the page's order, if the page has a series of posts.
func postAuthors(s *survey) (names []*box) {
	// A post is the smallest box that has a name and some prose. Names from one place in a template make a series.
	type template struct {
		tag   atom.Atom
		class string
	}
	series := map[template][]*box{}
	named := map[*box]bool{}
	for _, b := range s.elements {
		if b.removed || b.text == 0 || b.text >= sentence || b.lines > 1 || !isUserName(b) {
			continue
		}
		post := b.closest(func(c *box) bool { return c.prose > 0 || c.tag == atom.Article })
		if post != nil && !named[post] && post.ownProse == 0 {
			named[post] = true
			key := template{b.tag, b.firstClass()}
			series[key] = append(series[key], b)
		}
	}
	for _, members := range series {
		if len(members) > 1 {
			names = append(names, members...)
		}
	}
	slices.SortFunc(names, func(a, b *box) int { return int(a.index - b.index) })
	return names
}

func isUserName(b *box) bool {
	if b.digits > 3 && b.digits*3 > b.text || b.place&inCode != 0 {
		return false
	}
	return isAuthorMark(b) || userNameWords.find(b) != "" || b.link && b.place&inText == 0 && isProfile(b.attr("href")) ||
		b.itemprop == "name" && b.closest(func(c *box) bool { return c.itemprop == "author" }) != nil
}

// authorsIn returns the authors of posts that lie in b and are still on the page.
func (s *survey) authorsIn(b *box) []*box {
	position := func(index int32) int {
		i, _ := slices.BinarySearchFunc(s.authors, index, func(name *box, index int32) int { return int(name.index - index) })
		return i
	}
	return slices.DeleteFunc(slices.Clone(s.authors[position(b.index):position(b.end)]), func(name *box) bool { return name.removed })
}
