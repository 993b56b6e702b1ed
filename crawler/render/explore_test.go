package render

import (
	"strings"
	"testing"
)

// shop is a page that draws ten cards for each call of more, up to a number of batches. trigger says when to call it.
func shop(batches, trigger string) string {
	return `<!doctype html><div id=box><div id=list></div><form action=/buy><button id=end>More</button></form></div>
		<footer style="height: 3000px"></footer><script>let n = 0;
		const cards = (n) => [...Array(10).keys()].map((k) => "<p class=card style='height: 300px'>Kettle " + n + "." + k + "</p>").join("");
		const more = () => n < ` + batches + ` && fetch("/api?" + n++).then(() => list.insertAdjacentHTML("beforeend", cards(n)));
		more().then(() => { ` + trigger + ` })</script>`
}

func TestAPageIsScrolledAndClickedWhileItGrows(t *testing.T) {
	const (
		observer = `new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(end);`
		inBox    = `box.style = "height: 400px; overflow: auto";`
	)
	for _, c := range []struct {
		name, page, click string
		cards             int
		incomplete        string
	}{
		{name: "an observer", page: shop("3", observer), cards: 30},
		{name: "beside a clock", page: shop("20", observer+`setInterval(() => {}, 300)`), cards: 200},
		{name: "a listener that waits", page: shop("3", `let id; onscroll = () => { clearTimeout(id); id = setTimeout(more, 200) }`), cards: 30},
		{name: "an observer in a box", page: shop("3", inBox+observer), cards: 30},
		{name: "a box that listens", page: shop("3", inBox+`box.addEventListener("scroll", more)`), cards: 30},
		{name: "without end", page: shop("999", observer), cards: 10 + 10*maxGrowths, incomplete: "the page was still growing"},
		{name: "a window on a long list", page: shop("1", `onscroll = () => list.innerHTML = cards(scrollY > 0 ? 2 : 1)`),
			cards: 10, incomplete: "the page shows only a part"},
		{name: "a button", page: shop("3", `end.onclick = more`), cards: 10},
		{name: "a button that is named", page: shop("3", `end.onclick = more`), click: "footer, #end", cards: 30},
		{name: "a form", page: shop("3", `end.form.onsubmit = more`), click: "#end", cards: 10},
		{name: "a next page", page: shop("1", `end.onclick = () => list.innerHTML = cards(2)`), click: "#end",
			cards: 10, incomplete: `a click on "#end" replaced content`},
		{name: "a bad selector", page: shop("3", ""), click: "a:contains(b)", cards: 10, incomplete: "the browser does not understand"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t, nil)
			page := s.page(c.page)
			page.Click = c.click
			result := s.render(t, page)
			dom := string(result.DOM)
			if got := strings.Count(dom, `class="card"`); got != c.cards || !strings.Contains(dom, "Kettle 1.0") {
				t.Errorf("got %d cards, want %d from the first on", got, c.cards)
			}
			if !strings.HasPrefix(result.Incomplete, c.incomplete) || c.incomplete == "" && result.Incomplete != "" {
				t.Errorf("it says %q, want %q", result.Incomplete, c.incomplete)
			}
		})
	}
}

func TestWhatLoadsOnTheWayDownIsDrawn(t *testing.T) {
	s := newSite(t, nil)
	page := s.page(`<!doctype html>` + strings.Repeat(`<section style="height: 2500px"></section>`, 4) + app(`
		const observer = new IntersectionObserver((all) => all.forEach((seen) => seen.isIntersecting && (observer.unobserve(seen.target), show("+"))));
		document.querySelectorAll("section").forEach((section) => observer.observe(section))`))
	equal(t, "the page", shown(s.render(t, page)), "++++")
}

func TestAPageThatWouldNotNoticeIsNotScrolled(t *testing.T) {
	s := newSite(t, nil)
	page := s.page(`<!doctype html><p style="height: 9000px">` + app(`Element.prototype.scrollTo = () => show("scrolled")`))
	equal(t, "the page", shown(s.render(t, page)), "")
}
