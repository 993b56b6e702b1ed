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
		{path: "/", tags: []robots.Tag{{Name: "tdm-reservation", Content: "1"}, {Name: "tdm-reservation", Content: "0", Header: true}}, want: "ai-input=no ai-training=no"},
		{path: "/", tags: robots.HeaderTags(http.Header{"Content-Usage": {"search=n"}}), want: "search=no"},
		{path: "/", tags: []robots.Tag{{Name: "robots", Content: "noai"}}, want: "ai-input=no ai-training=no"},
	} {
		file := robots.Copy{Status: 200, Body: []byte(c.text), TDMRep: []byte(c.tdmrep)}
		if got := file.For(agent(t, "GPTBot")).Usage(c.path, c.tags).String(); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}
