package content

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

// awkwardPages are small for what they claim, or deep, or long. Each grows with n.
func awkwardPages(n int) map[string]string {
	many, deep := strings.Repeat, func(tags string) string { return strings.Repeat(tags, min(n/20, 120)) }
	return map[string]string{
		"spans":         "<table><tr>" + many("<td colspan=1000 rowspan=65534>Leek", n) + many("<tr><td>Leek", n),
		"ragged table":  "<table><tr>" + many("<th>Leek", n) + many("<tr><td>Leek<pre>a</pre>", n),
		"one wide cell": "<table><tr><th>" + many("Leek ", 100) + "<tr><td>" + many("Leek ", n) + many("<tr><td>a", n),
		"deep tables":   deep("<table><tr><th>a<td>") + many("<p>Leek", n),
		"deep lists":    deep("<ul><li><blockquote>") + many("<p>Leek", n),
		"deep styles":   deep("<b><sup><q><span>") + many("Leek<br>", n),
		"deep names":    deep(`<div class="sidebar linenos"><div class="comment">`) + many("<p>Leek", n),
		"long list":     "<ol>" + many("<li><a href=a>Leek</a>", n),
		"signs":         "Leek" + many("[*_&`!", n),
		"empty labels":  "Leek<div>" + many("<label><input type=checkbox></label>", n),
		"pictures":      "Leek<picture>" + many("<img><noscript><img src=a></noscript>", n),
		"emphasis":      many("Leek<b>!<a href=a>a</a>!</b>", n),
		"posts": declaration + many(
			`<article><aside><a class=author href=a>a</a></aside><p>`+many("Leek ", 16)+"</article>", n/4),
		"comments": many("Leek<!---->", n),
	}
}

func TestMemoryFollowsAPagesSize(t *testing.T) {
	allocated := func(page string) uint64 {
		root := parse(t, page)
		// Two collections empty the pool of boxes, so that no page is measured with those of another.
		runtime.GC()
		runtime.GC()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		document, err := Extract(root, pageURL, Markdown, nil)
		runtime.ReadMemStats(&after)
		if err != nil || strings.Count(document.Text, "Leek") != strings.Count(page, "Leek") || len(document.Text) > 20*len(page) {
			t.Errorf("%.50s gave %d bytes, %d leeks and %v", page, len(document.Text), strings.Count(document.Text, "Leek"), err)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	small := awkwardPages(600)
	for name, large := range awkwardPages(2400) {
		if before, after := allocated(small[name]), allocated(large); after > 7*before {
			t.Errorf("%s: four times the page takes %d bytes instead of %d", name, after, before)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, page := range map[error]string{
		errTooLarge:     strings.Repeat("<br>", maxBoxes),
		errTooManyLinks: `<base href="/` + strings.Repeat("a", 8000) + `/">` + strings.Repeat("<p><a href=a>a</a>", 3000),
	} {
		if _, err := Extract(parse(t, page), pageURL, Markdown, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func BenchmarkAwkwardPages(b *testing.B) {
	for name, page := range awkwardPages(40_000) {
		b.Run(name, func(b *testing.B) {
			root := parse(b, page)
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				if _, err := Extract(root, pageURL, Markdown, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
