package robots

import (
	"net/http"
	"slices"
	"testing"
)

func TestALicenceGrantsOnlyWhatIsFree(t *testing.T) {
	everywhere := func(offers ...string) (content string) {
		for _, offer := range offers {
			content += "<license>" + offer + "</license>"
		}
		return `<content url="/">` + content + "</content>"
	}
	const paid, closed = `<payment type="crawl"><amount currency="USD">0.01</amount></payment>`, `<license><prohibits>all</prohibits></license>`
	for content, want := range map[string]string{
		everywhere(`<prohibits type="usage">ai-train</prohibits>`):                             "ai-training=no",
		everywhere(`<prohibits type="usage">Train-AI,ai-use</prohibits>`):                      "ai-input=no ai-training=no",
		everywhere(`<permits type="usage">search</permits>`):                                   "search=yes ai-input=no ai-training=no",
		everywhere(`<permits type="usage">all</permits><prohibits>ai-train</prohibits>`):       "search=yes ai-input=yes ai-training=no",
		everywhere(`<permits type="usage">ai-all</permits><payment type="attribution"/>`):      "search=no ai-input=yes ai-training=yes",
		everywhere(`<permits type="usage">ai-input</permits>` + paid):                          "ai-input=no ai-training=no",
		everywhere(`<permits>ai-all</permits>`+paid, `<permits>search ai-input</permits>`):     "search=yes ai-input=yes ai-training=no",
		everywhere(`<permits>ai-train</permits><permits type="user">non-commercial</permits>`): "ai-input=no ai-training=no",
		everywhere(paid):                     "search=no ai-input=no ai-training=no",
		everywhere(`<payment type="free"/>`): "",
		`<content url="/" server="https://b.test"><license><permits>ai-all</permits></license></content>`:      "ai-input=no ai-training=no",
		`<content url="/news/*.html$"><license/></content><content url="/">` + closed + `</content>`:           "",
		`<content url="/shop">` + closed + `</content><content url="https://b.test/">` + closed + `</content>`: "",
		`<content url="http://www.A.test/news">` + closed + `</content><content url="/"><unclosed`:             "search=no ai-input=no ai-training=no",
	} {
		file := Copy{Status: http.StatusOK, Body: []byte("License: /l.xml\n")}
		body := "\uFEFF<?xml version=\"1.0\"?>\r\n<rsl xmlns=\"https://rslstandard.org/rsl\">" + content + "</rsl>"
		rules := file.WithUsageFile("https://a.test", "/l.xml", []byte(body)).For(Agent{Name: "mybot"})
		if got := rules.Usage("/news/a.html", nil).String(); got != want {
			t.Errorf("%s\nsays %q, want %q", content, got, want)
		}
	}
}

func TestWhichUsageFilesAnAgentNeeds(t *testing.T) {
	for text, want := range map[string][]string{
		"User-agent: *\nDisallow: /a":                                           nil,
		"License: /all\nlicense: /all\nLicense: /more\nUser-agent: *\nAllow: /": {"/all", "/more"},
		"License: /all\nUser-agent: mybot\nLicense: /own\nAllow: /":             {"/own"},
		"User-agent: *\nAllow: /\nUser-agent: other\nAllow: /\nLicense: /other": nil,
		"User-agent: *\nAllow: /\nUser-agent: other\nAllow: /\n\nLicense: /all": {"/all"},
	} {
		file, asked := &Copy{Status: http.StatusOK, Body: []byte(text)}, []string{}
		for name := TDMRepPath; name != ""; name = file.For(Agent{Name: "mybot"}).LackedUsageFile() {
			file, asked = file.WithUsageFile("https://a.test", name, nil), append(asked, name)
		}
		if !slices.Equal(asked[1:], want) {
			t.Errorf("%q needs %q", text, asked)
		}
	}
}
