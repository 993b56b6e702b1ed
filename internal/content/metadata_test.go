package content

import (
	"encoding/json"
	"strings"
	"testing"
)

func scripts(values ...string) string {
	return `<script type="application/ld+json">` + strings.Join(values, `</script><script type="Application/LD+JSON">`) + `</script>`
}

func TestAuthorAndDate(t *testing.T) {
	for _, c := range []struct{ page, author, published string }{
		{scripts(`{"@type": "Article", "author": [{"name": "Ada"}, "Bo &amp; Co"], "datePublished": "2026-05-03T23:30:00-0500"}`),
			"Ada, Bo & Co", "2026-05-03T23:30:00-05:00"},
		{scripts(`{"@graph": [{"@type": "WebPage", "datePublished": "2020-01-01"}, {"@id": "#a", "name": "Ada"},
			{"@type": ["BlogPosting"], "author": {"@id": "#a"}, "datePublished": "2026-05-03 10:00:00"}]}`), "Ada", "2026-05-03"},
		{scripts(`{"@type": "Comment", "author": "Bo"}`) + `<meta name="Author" content=" Ada ">`, "Ada", ""},
		{scripts(`{"author": 7, "datePublished": "soon"}`) + `<meta name="date" content="3 May 2026">`, "", "2026-05-03"},
		{`<meta property="article:author" content="https://social.test/ada"><meta name="date" content="03/05/2026">`, "", ""},
	} {
		if got := extract(t, c.page, Plain, nil); got.Author != c.author || got.Published != c.published {
			t.Errorf("%s gave %q and %q", c.page, got.Author, got.Published)
		}
	}
}

func TestJSONLD(t *testing.T) {
	page := scripts(`{"z": 12345678901234567890, "a": "two`+"\n"+`lines"}`, `{oops`, `{"f": 5} {"g": 6}`, `[{"b": 1}, 2, null, {"c": 3}]`,
		"/*<![CDATA[*/ {\"d\": 4} /*]]>*/", ``, `{"e": "`+strings.Repeat("e", maxJSONLD)+`"}`)
	got, err := json.Marshal(extract(t, page, Plain, nil).JSONLD)
	if want := `[{"a":"two lines","z":12345678901234567890},{"b":1},{"c":3},{"d":4}]`; err != nil || string(got) != want {
		t.Errorf("got %.200s and %v, want %s", got, err, want)
	}
}
