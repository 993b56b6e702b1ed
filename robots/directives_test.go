package robots_test

import (
	"net/http"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

func TestDirectives(t *testing.T) {
	header := func(lines ...string) []robots.Tag { return robots.HeaderTags(http.Header{"X-Robots-Tag": lines}) }
	meta := func(name, content string) []robots.Tag { return []robots.Tag{{Name: name, Content: content}} }
	for _, c := range []struct {
		agent             string
		tags              []robots.Tag
		noIndex, noFollow bool
	}{
		{"own", meta("ROBOTS", "NONE"), true, true},
		{"own", meta("robots", "index, noindex"), true, false},
		{"own", meta("Own", "noarchive nofollow"), false, true},
		{"own", meta("other", "none"), false, false},
		{"own", meta("robots", "max-image-preview: none"), false, false},
		{"Googlebot-News", meta("googlebot", "noindex"), true, false},
		{"GPTBot", meta("robots", "noindex"), false, false},
		{"own", header("other: noindex, nofollow"), false, false},
		{"own", header("other: noindex", "nofollow"), false, true},
		{"own", header("other: nofollow, own: noindex"), true, false},
		{"own", header("unavailable_after: Friday, 01-Jan-27 10:00:00 GMT, noindex"), true, false},
		{"own", meta("robots", "unavailable_after: 2020-09-21"), true, false},
		{"own", meta("robots", "unavailable_after: 2099-09-21, nofollow"), false, true},
		{"own", meta("robots", "nofollow; Unavailable_After:Mon, 21 Sep 2020 15:00:00 PST noarchive"), true, true},
		{"own", meta("robots", "unavailable_after: September 21, 2099"), false, false},
		{"own", meta("robots", "unavailable_after: 21 Sep 2099 15:00:00 GMT"), false, false},
		{"own", meta("robots", "unavailable_after: soon, max-snippet: 2020"), false, false},
		{"own", header("own: unavailable_after: Monday, 21-Sep-20 10:00:00 GMT, nofollow"), true, true},
		{"own", header("unavailable_after: Sep 21, 2020, other: nofollow"), true, false},
		{"own", header("unavailable_after: 2099-09-21 10:00, other: none"), false, false},
		{"own", header("other: unavailable_after: Mon, 21 Sep 2020 10:00:00 GMT, own: nofollow"), false, true},
	} {
		if got := agent(t, c.agent).Directives(c.tags); got.NoIndex != c.noIndex || got.NoFollow != c.noFollow {
			t.Errorf("%s reads %v as %+v", c.agent, c.tags, got)
		}
	}
}

func TestUsage(t *testing.T) {
	const all, reserved = "User-agent: *\n", `[{"location": "/free", "tdm-reservation": 0}, {"location": "/*", "tdm-reservation": 1}]`
	for _, c := range []struct {
		text, tdmrep, path string
		tags               []robots.Tag
		want               string
	}{
		{text: all + "Disallow:\n", path: "/", want: ""},
		{text: all + "Content-Signal: search=yes, AI-Train=No\n", path: "/", want: "search=yes ai-training=no"},
		{text: all + "Content-Usage: train-ai=n\nContent-Usage: /free/ train-ai=y\n", path: "/free/a", want: "ai-training=yes"},
		{text: all + "Content-Usage: train-ai=n, train-ai=y, search=maybe\n", path: "/", want: "ai-training=yes"},
		{text: all + "Content-Usage: train-ai=y\nContent-Signal: ai-train=no\n", path: "/", want: "ai-training=no"},
		{text: "User-agent: __usage_ai-training\nDisallow: /art\n", path: "/art/1", want: "ai-training=no"},
		{text: "User-agent: __usage_ai-training\nDisallow: /art\n", path: "/", want: "ai-training=yes"},
		{tdmrep: reserved, path: "/free", want: ""},
		{tdmrep: reserved, path: "/x", want: "ai-input=no ai-training=no"},
		{tdmrep: reserved, path: "/x", tags: robots.HeaderTags(http.Header{"Tdm-Reservation": {"0"}}), want: ""},
		{path: "/", tags: []robots.Tag{{Name: "tdm-reservation", Content: "1"}, {Name: "tdm-reservation", Content: "0", Header: true}},
			want: "ai-input=no ai-training=no"},
		{path: "/", tags: robots.HeaderTags(http.Header{"Content-Usage": {"search=n"}}), want: "search=no"},
		{path: "/", tags: []robots.Tag{{Name: "robots", Content: "noai"}}, want: "ai-input=no ai-training=no"},
	} {
		file := robots.Copy{Status: 200, Body: []byte(c.text), TDMRep: []byte(c.tdmrep)}
		if got := file.For(agent(t, "GPTBot")).Usage(c.path, c.tags).String(); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestNoArchiveRefusesTrainingOnlyWhereTheOperatorSaysSo(t *testing.T) {
	for name, want := range map[string]string{"Amazonbot": "ai-training=no", "GPTBot": "", "mybot": ""} {
		agent, _ := robots.NewAgent(name)
		got := robots.Parse(nil).For(agent).Usage("/", []robots.Tag{{Name: "ROBOTS", Content: "follow, NOARCHIVE"}})
		if got.String() != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
