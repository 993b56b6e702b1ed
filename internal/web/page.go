package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/mannerbot/mannerbot/internal/pagekit"
	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/robots"
)

//go:embed page
var pageFiles embed.FS

// bundled are joined in this order.
var bundled = []string{
	"page/local.css", "page/server.js", "page/work.js", "page/editor.js", "page/answers.js", "page/edits.js", "page/visits.js", "page/main.js",
}

// A purpose is a kind of bot, in an owner's words.
type purpose struct{ Name, Title, Meaning string }

var purposes = []purpose{
	{"search", "Search engines", "They list your pages in Google, Bing and others."},
	{"ads", "Advertising", "They read a page to choose its ads. AdSense needs this."},
	{"ai-training", "AI training", "They collect your writing to train AI models."},
	{"ai-search", "AI search", "They find your pages for AI answers, which may link to you."},
	{"user-fetch", "Assistants", "They open a page because a person asked for it."},
	{"preview", "Link previews", "They fetch the title and picture when a link is shared."},
	{"seo", "Site analysis", "They study pages and links for marketing tools."},
	{"archive", "Archives", "They keep public copies of the web."},
}

// Agents returns the known bots that have the purpose.
func (p purpose) Agents() []robots.Agent {
	return slices.DeleteFunc(robots.Agents(), func(a robots.Agent) bool { return a.Purpose != p.Name })
}

// commonBots head the list of bots. The answers call each by its label, as far as the bracket.
var commonBots = []struct{ Agent, Label string }{
	{"Mediapartners-Google", "AdSense"},
	{"Googlebot", "Google Search"},
	{"Bingbot", "Bing"},
	{"GPTBot", "GPTBot (OpenAI's training)"},
	{"ClaudeBot", "ClaudeBot (Anthropic's training)"},
}

func newPage() (http.Handler, error) {
	t, err := template.ParseFS(pageFiles, "page/index.html")
	if err != nil {
		return nil, err
	}
	bundle, err := pagekit.NewBundle(pageFiles, bundled...)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = t.Execute(&page, map[string]any{
		"Style": bundle.Style, "Script": bundle.Script, "Version": version.String(),
		"Agents": robots.Agents(), "Common": commonBots, "Purposes": purposes,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Add("Content-Security-Policy", bundle.Policy+"; connect-src 'self'")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page.Bytes()) // It fails only if the browser has left.
	}), err
}

// sentence words an error for the page. A first word that is a name, such as robots.txt, keeps its spelling.
func sentence(err error) string {
	text := err.Error()
	first, _, _ := strings.Cut(text, " ")
	if first != "" && !strings.ContainsFunc(first, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLower(r) }) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
