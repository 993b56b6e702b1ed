package content

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxItemNumber is the greatest number that Markdown reads as an item's.
const maxItemNumber = 999_999_999

// The signs of a ticked box and of an open one.
const (
	tickedBox = "☑"
	openBox   = "☐"
)

// A counter numbers the items of an ordered list as a browser does.
type counter struct{ next, step int }

func newCounter(list *box) *counter {
	c := &counter{next: 1, step: 1}
	if list.has("reversed") {
		c.next, c.step = len(list.outermost(func(b *box) bool { return b.tag == atom.Li })), -1
	}
	c.setFrom(list.attr("start"))
	return c
}

func (c *counter) setFrom(attribute string) {
	if n, err := strconv.ParseInt(attribute, 10, 32); err == nil {
		c.next = int(n)
	}
}

func (t *builder) addList(b *box) {
	outer := t.counter
	if t.counter = nil; b.tag == atom.Ol {
		t.counter = newCounter(b)
		t.addContainer(b, element(atom.Ol))
	} else {
		t.addContainer(b, element(atom.Ul))
	}
	t.counter = outer
}

// addItem gives an item of an ordered list its number as its value.
func (t *builder) addItem(b *box) {
	item := element(atom.Li)
	if c := t.counter; c != nil {
		c.setFrom(b.attr("value"))
		item.Attr = []html.Attribute{{Key: "value", Val: strconv.Itoa(c.next)}}
		c.next += c.step
	}
	t.addContainer(b, item)
}

func isCheckbox(b *box) bool {
	return b.tag == atom.Input && strings.EqualFold(b.attr("type"), "checkbox") || b.role == "checkbox" && b.text == 0
}

// isTaskBox reports whether a checkbox shows a state, as in a list of tasks. Others are the switches of menus and forms.
func isTaskBox(b *box) bool {
	if !isCheckbox(b) {
		return false
	}
	line := b.closest(func(c *box) bool { return isBlock(c.tag) || c.parent == nil })
	return isCell(line) || line.text > 0 && (line.tag == atom.Li || line.tag == atom.P || b.has("disabled"))
}

func (t *builder) addTaskBox(b *box) {
	if b.has("checked") || b.attr("aria-checked") == "true" {
		t.addText(" " + tickedBox + " ")
	} else {
		t.addText(" " + openBox + " ")
	}
}

// listMarkers chooses the markers of the lists in one container. Markdown joins lists that touch, and numbers each from its start.
// So a list that follows another, and an item whose number jumps, take the other of two markers, which starts a new list.
type listMarkers struct{ alternate bool }

func (m *listMarkers) write(text *strings.Builder, list *html.Node) {
	follows := list.PrevSibling != nil && list.PrevSibling.DataAtom == list.DataAtom
	m.alternate = follows && !m.alternate
	previous := 0
	for item := range list.ChildNodes() {
		number, err := strconv.Atoi(attr(item, "value"))
		isNumbered := err == nil && 0 <= number && number <= maxItemNumber
		if item.PrevSibling != nil {
			text.WriteString("\n")
			m.alternate = m.alternate != (isNumbered && number != previous+1)
		}
		previous = number
		marker := m.marker(number, isNumbered)
		text.WriteString(marker + indent(withTaskMark(writeMarkdown(item)), len(marker)))
	}
}

func (m *listMarkers) marker(number int, isNumbered bool) string {
	switch {
	case isNumbered && m.alternate:
		return strconv.Itoa(number) + ") "
	case isNumbered:
		return strconv.Itoa(number) + ". "
	case m.alternate:
		return "* "
	}
	return "- "
}

// withTaskMark respells a box at the start of an item as GitHub's Markdown has it.
func withTaskMark(item string) string {
	if rest, ok := strings.CutPrefix(item, tickedBox+" "); ok {
		return "[x] " + rest
	}
	if rest, ok := strings.CutPrefix(item, openBox+" "); ok {
		return "[ ] " + rest
	}
	return item
}

// indent indents all lines but the first.
func indent(text string, width int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", width))
}
