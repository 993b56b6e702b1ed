package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// The map goes as deep as it can within these.
const (
	maxFolders     = 40
	maxFolderDepth = 3
)

// A folderMap has a row for each folder, and a column for each set of bots that may fetch the same pages.
type folderMap struct {
	Columns []mapColumn
	Rows    []folder
	// rowOf gives each URL's row, or -1 for one that is no page.
	rowOf []int
}

type mapColumn struct {
	Bots []bot
	view int
}

type folder struct {
	Name  string
	Pages int
	Cells []tally
	urls  []int
}

func mapFolders(result *audit.Result, bots []bot, home string) folderMap {
	m := folderMap{Columns: columnsOf(result, bots), rowOf: slices.Repeat([]int{-1}, len(result.URLs))}
	for depth := maxFolderDepth; depth > 0; depth-- {
		m.Rows = foldersAt(result, home, depth)
		if len(m.Rows) <= maxFolders {
			break
		}
	}
	if len(m.Rows) > maxFolders {
		slices.SortStableFunc(m.Rows, func(a, b folder) int { return len(b.urls) - len(a.urls) })
		rest := folder{Name: counted(len(m.Rows)-maxFolders+1, "smaller folder")}
		for _, row := range m.Rows[maxFolders-1:] {
			rest.urls = append(rest.urls, row.urls...)
		}
		m.Rows = append(m.Rows[:maxFolders-1], rest)
	}
	for r := range m.Rows {
		row := &m.Rows[r]
		row.Pages, row.Cells = len(row.urls), make([]tally, len(m.Columns))
		for _, i := range row.urls {
			m.rowOf[i] = r
			for c, column := range m.Columns {
				row.Cells[c].count(result, &result.Views[column.view], i)
			}
		}
	}
	return m
}

func columnsOf(result *audit.Result, bots []bot) (columns []mapColumn) {
	alike := func(a, b audit.Access) bool {
		return a.Allowed == b.Allowed && a.Blocked == b.Blocked && a.Refused == b.Refused
	}
	columnOf := map[int]int{}
	for _, b := range bots {
		column, ok := columnOf[b.view]
		if !ok {
			column = slices.IndexFunc(columns, func(c mapColumn) bool {
				one, other := result.Views[c.view], result.Views[b.view]
				return one.TurnedAway == other.TurnedAway && slices.EqualFunc(one.Access, other.Access, alike)
			})
		}
		if column < 0 {
			column = len(columns)
			columns = append(columns, mapColumn{view: b.view})
		}
		columnOf[b.view] = column
		columns[column].Bots = append(columns[column].Bots, b)
	}
	return columns
}

// foldersAt sorts the pages into folders, of which the deepest take in all that lies below them.
func foldersAt(result *audit.Result, home string, depth int) (rows []folder) {
	byName := map[string][]int{}
	for i, url := range result.URLs {
		if url.Kind != audit.Page {
			continue
		}
		path, _, _ := strings.Cut(url.URL, "?")
		end := len(weburl.URL(url.URL).Origin()) + 1
		for range depth {
			end += strings.IndexByte(path[end:], '/') + 1
		}
		byName[path[:end]] = append(byName[path[:end]], i)
	}
	for name, urls := range byName {
		rows = append(rows, folder{Name: readable(shorten(name, home)), urls: urls})
	}
	slices.SortFunc(rows, func(a, b folder) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}
