package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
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
	// Folders hold every URL. One that has no page is in the filter, but not on the map.
	Folders []folder
	// folderOf gives each URL's index in Folders.
	folderOf []int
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
	m := folderMap{Columns: columnsOf(result, bots), folderOf: make([]int, len(result.URLs))}
	for depth := maxFolderDepth; depth > 0; depth-- {
		m.Folders = foldersAt(result, home, depth)
		if len(m.Folders) <= maxFolders {
			break
		}
	}
	if len(m.Folders) > maxFolders {
		slices.SortStableFunc(m.Folders, func(a, b folder) int { return cmp.Or(b.Pages-a.Pages, len(b.urls)-len(a.urls)) })
		rest := folder{Name: plain.Counted(len(m.Folders)-maxFolders+1, "smaller folder")}
		for _, small := range m.Folders[maxFolders-1:] {
			rest.Pages, rest.urls = rest.Pages+small.Pages, append(rest.urls, small.urls...)
		}
		m.Folders = append(m.Folders[:maxFolders-1], rest)
	}
	for f := range m.Folders {
		row := &m.Folders[f]
		row.Cells = make([]tally, len(m.Columns))
		for _, i := range row.urls {
			m.folderOf[i] = f
			for c, column := range m.Columns {
				if result.URLs[i].Kind == audit.Page {
					row.Cells[c].count(result, &result.Views[column.view], i)
				}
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

// foldersAt sorts the URLs into folders, of which the deepest take in all that lies below them.
func foldersAt(result *audit.Result, home string, depth int) (rows []folder) {
	byName := map[string][]int{}
	for i, url := range result.URLs {
		path, _, _ := strings.Cut(url.URL, "?")
		end := len(weburl.URL(url.URL).Origin()) + 1
		for range depth {
			end += strings.IndexByte(path[end:], '/') + 1
		}
		byName[path[:end]] = append(byName[path[:end]], i)
	}
	for name, urls := range byName {
		row := folder{Name: readable(shorten(name, home)), urls: urls}
		for _, i := range urls {
			if result.URLs[i].Kind == audit.Page {
				row.Pages++
			}
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b folder) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}
