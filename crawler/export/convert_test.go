package export

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/internal/content"
)

func convertAll(t *testing.T, selectors *content.Selectors, records ...crawler.Record) (done []crawler.Record, unmatched []string) {
	t.Helper()
	text := &extract.Text{Format: content.Plain, Selectors: selectors}
	queue := newTextQueue(func(r crawler.Record) error {
		done = append(done, r)
		return nil
	})
	for _, record := range records {
		if err := queue.Convert(record, func(r *crawler.Record) { _ = text.AddTo(t.Context(), r) }); err != nil {
			t.Fatal(err)
		}
	}
	if err := queue.Drain(); err != nil {
		t.Fatal(err)
	}
	return done, text.Unmatched()
}

func TestRecordsKeepTheirOrderWithinTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got, want []string
	held, count := 0, 0
	queue := newTextQueue(func(r crawler.Record) error {
		got = append(got, r.Text)
		held, count = held-len(r.Body), count-1
		return nil
	})
	text := &extract.Text{Format: content.Plain}
	convert := func(r crawler.Record) error {
		return queue.Convert(r, func(r *crawler.Record) { _ = text.AddTo(t.Context(), r) })
	}
	for n := range 100 {
		size := []int{0, 0, 0, 10, 1000, queueBudget / 3}[random.IntN(6)]
		if n == 50 {
			size = queueBudget + 1
		}
		record, add := page("/", fmt.Sprintf("<p>Page %d<!--%s-->", n, strings.Repeat(" ", size))), convert
		want = append(want, fmt.Sprint("Page ", n))
		if n%3 == 0 {
			record.Text, want[n], add = "as it was", "as it was", queue.Pass
		}
		held, count = held+len(record.Body), count+1
		if err := add(record); err != nil {
			t.Fatal(err)
		}
		if held > queueBudget && count > 1 {
			t.Fatalf("the queue holds %d bytes in %d records", held, count)
		}
	}
	if err := queue.Drain(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPageThatCannotBeParsedCostsOnlyItself(t *testing.T) {
	deep := page("/", strings.Repeat("<div>", 600))
	deep.Text, deep.Hash = "stale", "stale"
	done, _ := convertAll(t, nil, deep, page("/", "abc"))
	if r := done[0]; r.TextError == "" || r.Text != "" || r.Hash != "" {
		t.Errorf("the deep page has the text %q, the hash %q and the error %q", r.Text, r.Hash, r.TextError)
	}
	if r := done[1]; r.Text != "abc" || r.Hash != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("the next page has the text %q and the hash %q", r.Text, r.Hash)
	}
}

func TestUnmatchedAreTheSelectorsThatNoPageHas(t *testing.T) {
	selectors, err := content.NewSelectors([]string{"h1", "#absent"}, []string{".ad"})
	if err != nil {
		t.Fatal(err)
	}
	_, unmatched := convertAll(t, selectors, page("/", "<h1>a</h1>"), page("/", strings.Repeat("<div>", 600)), page("/", "<p class=ad>b"))
	if !slices.Equal(unmatched, []string{"#absent"}) {
		t.Errorf("unmatched: %q", unmatched)
	}
}

func TestAnErrorOfEmitComesBack(t *testing.T) {
	full := errors.New("full")
	queue := newTextQueue(func(crawler.Record) error { return full })
	if err := errors.Join(queue.Convert(page("/", "a"), func(*crawler.Record) {}), queue.Drain()); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
