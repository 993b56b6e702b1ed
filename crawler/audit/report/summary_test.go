package report

import (
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
)

func TestBotsWithEqualCountsButOtherPagesHaveRowsOfTheirOwn(t *testing.T) {
	result := sample(4)
	const others, closedPage = 2, 3 // Googlebot loses page 1.
	result.Views[others].Access[closedPage] = audit.Access{Blocked: true, Line: 2}
	rows := summarize(result).Purposes[0].Rows
	if len(rows) != 2 || rows[0].tally != rows[1].tally || len(rows[0].Bots) != 1 {
		t.Errorf("the search engines' rows are %+v", rows)
	}
}
