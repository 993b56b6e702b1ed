package logs

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/internal/plain"
)

// WriteTable writes a table, and then what is worth saying of each bot. Rules names the robots.txt.
func WriteTable(w io.Writer, rows []Row, rules string) error {
	if len(rows) == 0 {
		return nil
	}
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "BOT\tREQUESTS\tFORBIDDEN\tMEANT TO BLOCK\tCRAWL-DELAY\tSTATUSES")
	var remarks []string
	for _, row := range rows {
		name := row.Agent
		if name == noName {
			name = "(no User-Agent)"
		}
		if row.Identity != "" {
			name += " (" + string(row.Identity) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			name, commas(row.Requests), commas(row.Forbidden), commas(row.MeantToBlock), delayKept(row), statusList(row.Statuses))
		remarks = append(remarks, remarksOn(row, name, rules)...)
	}
	_ = table.Flush() // The last Flush reports it.
	if remarks != nil {
		fmt.Fprintln(out)
	}
	for _, remark := range remarks {
		fmt.Fprintln(out, plain.Text(remark))
	}
	return out.Flush()
}

func remarksOn(row Row, name, rules string) (remarks []string) {
	const mostPaths = 3
	add := func(format string, args ...any) { remarks = append(remarks, name+fmt.Sprintf(format, args...)) }
	if row.Impostors != nil {
		add(": %s of its %s came from outside its ranges, and count in no other column.",
			commas(*row.Impostors), requests(row.Requests))
	}
	if row.Unverifiable > 0 {
		add(": the log has no public address for %s, so the ranges cannot tell who sent them.", requests(row.Unverifiable))
	}
	if row.Forbidden > 0 {
		add(" asked for %s, which robots.txt forbids.", row.FirstForbidden)
	}
	if row.MeantToBlock > 0 {
		add(" asked for %s, which a faulty rule fails to block: see \"mannerbot lint %s\".", row.FirstMeantToBlock, rules)
	}
	if len(row.TopPaths) > 0 && row.TopPaths[0].Requests > 1 {
		add(" asked most for %s.", pathList(row, mostPaths))
	}
	return remarks
}

func delayKept(bot Row) string {
	switch {
	case bot.CrawlDelay == 0:
		return "none asked"
	case bot.KeptDelay == nil:
		return fmt.Sprintf("%gs: cannot tell", bot.CrawlDelay)
	case bot.TooSoonApproximate:
		return fmt.Sprintf("%gs: at least %s too soon", bot.CrawlDelay, requests(bot.TooSoon))
	case *bot.KeptDelay:
		return fmt.Sprintf("%gs: kept", bot.CrawlDelay)
	}
	return fmt.Sprintf("%gs: %s too soon", bot.CrawlDelay, requests(bot.TooSoon))
}

// statusList returns a text such as "200 (31), 404 (2)".
func statusList(statuses map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", status, statuses[status]))
	}
	return strings.Join(parts, ", ")
}

// pathList returns a text such as "/a (31), /b (2)".
func pathList(row Row, most int) string {
	form := "%s (%d)"
	if row.TopPathsApproximate {
		form = "%s (at least %d)"
	}
	var parts []string
	for _, p := range row.TopPaths[:min(most, len(row.TopPaths))] {
		parts = append(parts, fmt.Sprintf(form, p.Path, p.Requests))
	}
	return strings.Join(parts, ", ")
}

// WriteCSV writes a table that has a column for each field of the JSON form, under the same name.
func WriteCSV(w io.Writer, rows []Row) error {
	table := [][]string{{
		"agent", "identity", "requests", "forbidden", "meant_to_block", "first_forbidden", "first_meant_to_block",
		"crawl_delay", "too_soon", "kept_delay", "statuses", "top_paths", "impostors", "unverifiable",
	}}
	for _, r := range rows {
		var cells []string
		for _, value := range []any{
			r.Agent, r.Identity, r.Requests, r.Forbidden, r.MeantToBlock, r.FirstForbidden, r.FirstMeantToBlock,
			r.CrawlDelay, r.TooSoon, ifKnown(r.KeptDelay), statusList(r.Statuses), pathList(r, len(r.TopPaths)),
			ifKnown(r.Impostors), r.Unverifiable,
		} {
			cells = append(cells, plain.Cell(fmt.Sprint(value)))
		}
		table = append(table, cells)
	}
	return csv.NewWriter(w).WriteAll(table)
}

func ifKnown[T any](value *T) any {
	if value == nil {
		return ""
	}
	return *value
}

func commas(n int) string { return humanize.Comma(int64(n)) }

func requests(n int) string { return commas(n) + " " + english.PluralWord(n, "request", "") }
