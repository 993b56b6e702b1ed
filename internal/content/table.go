package content

import (
	"cmp"
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxDataCell is the most text in a cell of a table that has no header and still holds data.
	maxDataCell = 600
	// maxPadding is how many empty cells a table's spans may add for each real one.
	maxPadding = 8
	maxRowspan = 65534
)

func rowsOf(table *box) []*box {
	return table.outermost(func(b *box) bool { return b.tag == atom.Tr || b.tag == atom.Caption })
}

func cellsOf(row *box) []*box {
	return slices.DeleteFunc(slices.Clone(row.children), func(b *box) bool { return !isCell(b) })
}

// isAloneInCell reports whether an element is all that its cell says, as a tick or a cross is.
func isAloneInCell(b *box) bool {
	const wrappers = 3
	cell := b.parent
	for range wrappers {
		if cell == nil || cell.text > b.text {
			return false
		}
		if isCell(cell) {
			return true
		}
		cell = cell.parent
	}
	return false
}

func hasHeader(table *box) bool {
	return slices.ContainsFunc(rowsOf(table), func(row *box) bool {
		return slices.ContainsFunc(row.children, func(b *box) bool { return b.tag == atom.Th && b.text > 0 && b.text < maxDataCell })
	})
}

// holdsData tells a table of data from one that lays out a page.
func holdsData(table *box) bool {
	if role := table.role; role == "presentation" || role == "none" {
		return false
	}
	if hasHeader(table) {
		return true
	}
	filled, roomy := 0, false
	for _, row := range rowsOf(table) {
		for _, cell := range cellsOf(row) {
			if cell.text > 0 {
				filled++
			}
			roomy = roomy || cell.text > maxDataCell || cell.headings+cell.tables+cell.code > 0
		}
	}
	return filled > 1 && !roomy
}

// addTable writes a row to a line. What a line cannot hold, a code block or another table, follows its row, and the table then goes on.
func (t *builder) addTable(b *box) {
	rows := rowsOf(b)
	// A footer may be written before the body, and is shown after it.
	slices.SortStableFunc(rows, func(x, y *box) int { return footerRank(x) - footerRank(y) })
	layout := newGrid(rows)
	var table *html.Node
	for _, row := range rows {
		if row.tag == atom.Caption {
			t.add(row)
			continue
		}
		var deferred []*box
		line := element(atom.Tr)
		for _, cell := range layout.spread(row) {
			line.AppendChild(t.cell(cell, &deferred))
		}
		if !isBlank(line) {
			if table == nil {
				table = element(atom.Table)
				t.place(table)
				if !isHeader(row) {
					table.AppendChild(element(atom.Tr))
				}
			}
			table.AppendChild(line)
		}
		for _, block := range deferred {
			t.add(block)
			table = nil
		}
	}
}

func footerRank(row *box) int {
	if row.parent.tag == atom.Tfoot {
		return 1
	}
	return 0
}

func (t *builder) cell(b *box, deferred *[]*box) *html.Node {
	if b == nil {
		return element(atom.Td)
	}
	holder := element(atom.Tr)
	inner := &builder{links: t.links, containers: []*html.Node{holder}, blockTag: atom.Td, flat: true, deferred: deferred}
	inner.addChildren(b)
	inner.endLine()
	cell := holder.FirstChild
	if cell == nil {
		return element(atom.Td)
	}
	holder.RemoveChild(cell)
	return cell
}

func isBlank(row *html.Node) bool {
	for cell := range row.ChildNodes() {
		if cell.FirstChild != nil {
			return false
		}
	}
	return true
}

func isHeader(row *box) bool {
	return row.parent.tag == atom.Thead || !slices.ContainsFunc(row.children, func(b *box) bool { return b.tag == atom.Td && b.text > 0 })
}

// span returns an attribute's value, or 1 if it is no number within the bounds.
func span(cell *box, name string, least, most int) int {
	n, err := strconv.Atoi(cell.attr(name))
	if err != nil || n < least || n > most {
		return 1
	}
	return n
}

// A grid puts each cell in its column, whatever the cells before it span.
type grid struct {
	// takenUntil is, for each column, the first row that no cell above reaches.
	takenUntil []int
	row        int
	section    *box
	// padding is how many more empty cells may be added. When it runs out, spans are ignored.
	padding int
}

func newGrid(rows []*box) *grid {
	g := &grid{}
	for _, row := range rows {
		g.padding += maxPadding * len(cellsOf(row))
	}
	return g
}

// spread returns the next row's cells, with nil where another cell spans.
func (g *grid) spread(row *box) (columns []*box) {
	if row.parent != g.section {
		g.section = row.parent
		clear(g.takenUntil) // A span ends with its head, body or foot.
	}
	for _, cell := range cellsOf(row) {
		for g.padding > 0 && len(columns) < len(g.takenUntil) && g.takenUntil[len(columns)] > g.row {
			columns = append(columns, nil)
			g.padding--
		}
		width := span(cell, "colspan", 1, g.padding+1)
		g.padding -= width - 1
		// A span of zero reaches to the end.
		until := g.row + cmp.Or(span(cell, "rowspan", 0, maxRowspan), maxRowspan)
		for range width {
			if len(columns) == len(g.takenUntil) {
				g.takenUntil = append(g.takenUntil, 0)
			}
			g.takenUntil[len(columns)] = until
			columns = append(columns, cell)
			cell = nil
		}
	}
	g.row++
	for len(columns) > 0 && columns[len(columns)-1] == nil {
		columns = columns[:len(columns)-1]
	}
	return columns
}
