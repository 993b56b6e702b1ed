package export

import (
	"encoding/csv"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
)

func TestCSVHasAColumnForEveryFieldOfARecord(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[crawler.Record]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains([]string{"", "-", "fields", "rows", "json_ld"}, name) {
			fields = append(fields, name)
		}
	}
	groups := columnGroups(features{Text: true, Changes: true, Assets: true, Rendering: true, Requests: true}, nil)
	if columns := heading(groups, nil); !slices.Equal(slices.Sorted(slices.Values(columns)), slices.Sorted(slices.Values(fields))) {
		t.Errorf("a record has %q, and the columns are %q", fields, columns)
	}
	for _, group := range groups {
		if cells := group.cells(&crawler.Record{}); len(cells) != len(group.names) {
			t.Errorf("%q have %d cells", group.names, len(cells))
		}
	}
}

func TestCSVGainsColumnsOnlyWithTheirFeature(t *testing.T) {
	record := page("/", "")
	record.Text, record.Lang, record.Diff, record.BlockedResources = "Words", "en", "@@", []string{"a"}
	record.Fields = map[string]any{"text": "own", "title": "mine"}
	for on, want := range map[features][2]string{
		{}:              {"text,fields.title", "own,mine"},
		{Changes: true}: {"diff,last_change,changed_at,unlinked,text,fields.title", "'@@,,,,own,mine"},
		{Text: true}: {
			"captured,description,lang,canonical,hash,text_error,text,author,published,fields.text,fields.title", ",,en,,,,Words,,,own,mine",
		},

		{Rendering: true}: {"rendered,blocked_resources,text,fields.title", `,"[""a""]",own,mine`},
	} {
		out, _ := write(t, CSV, layout{fields: []string{"text", "title"}, features: on}, record)
		rows := strings.Fields(out.String())
		if !strings.HasSuffix(rows[0], ",seconds,"+want[0]) || !strings.HasSuffix(rows[1], "Z,0,"+want[1]) {
			t.Errorf("%+v gave\n%s", on, out)
		}
	}
}

func TestCSVHoldsNoFormulaUnderAnySeparator(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"=1", "+", "-", "@", ";", ",", "\t", "\n", "\r", `"`, " ", "a"}
	for range 2000 {
		record := page("/", "")
		for range random.IntN(8) {
			record.Title += pieces[random.IntN(len(pieces))]
		}
		record.Fields = map[string]any{"=one": record.Title, "list": []string{record.Title}}
		out, _ := write(t, CSV, layout{fields: []string{"=one", "list"}}, record)
		for _, separator := range ",;\t" {
			reader := csv.NewReader(strings.NewReader(out.String()))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
			rows, err := reader.ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range slices.Concat(rows...) {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Fatalf("split at %q, the title %q gives the cell %q", separator, record.Title, cell)
				}
			}
		}
	}
}
