package report

import (
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/pagekit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

//go:embed page
var pageFiles embed.FS

// bundled are joined in this order, in which each script uses only those before it.
var bundled = []string{
	"page/report.css", "page/data.js", "page/search.js", "page/parts.js", "page/list.js",
	"page/findings.js", "page/urls.js", "page/url.js", "page/fragment.js",
}

// A page is all that the templates show.
type page struct {
	*audit.Result
	summary
	overview
	pagekit.Bundle
	Site, Version, AdSenseAnswer string
	AIInShort                    []string
	AIRows                       []aiRow
	Map                          folderMap
	Listings                     []listing
	Bots                         []bot
	DraftChanges                 []draftChange
}

var templateFuncs = template.FuncMap{
	"comma": comma, "counted": plain.Counted, "join": strings.Join, "text": plain.Text, "line": oneLine,
	"readable": readable, "view": viewLink,
	"adSenseQuestion": func() string { return adSenseQuestion },
	"aiQuestion":      func() string { return aiQuestion },
	"askNote":         func() string { return askNote },
	"ignoresNote":     func() string { return ignoresNote },
}

// HTML writes the whole report as one page that loads nothing.
func HTML(w io.Writer, result *audit.Result) error {
	t, err := template.New("").Funcs(templateFuncs).ParseFS(pageFiles, "page/*.html")
	if err != nil {
		return err
	}
	home, bots := homeOrigin(result), botsOf(result)
	p := &page{
		Result: result, summary: summarize(result), overview: overviewOf(result.Findings),
		Site: siteName(result), Version: version.String(), AdSenseAnswer: adSenseAnswers[result.AdSense.Answer],
		AIInShort: aiInShort(result), AIRows: aiRows(result), Map: mapFolders(result, bots, home), Listings: listingsOf(result), Bots: bots,
	}
	p.DraftChanges = draftChanges(result, bots)
	if p.Bundle, err = pagekit.NewBundle(pageFiles, bundled...); err != nil {
		return err
	}
	if err := t.ExecuteTemplate(w, "report.html", p); err != nil {
		return err
	}
	return writeData(w, dataOf(result, bots, home, p.Map.folderOf))
}

// writeData ends the page. The data is most of it, and a template would copy it several times.
// The encoder escapes every "<", so no text can end the element.
func writeData(w io.Writer, data *pageData) error {
	if _, err := io.WriteString(w, `<script type="application/json" id="data">`); err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(data); err != nil {
		return err
	}
	_, err := io.WriteString(w, "</script>\n</body>\n</html>\n")
	return err
}

// homeOrigin returns the origin whose URLs are shown as paths.
func homeOrigin(result *audit.Result) string {
	if len(result.Files) > 0 {
		return weburl.URL(result.Files[0].URL).Origin()
	}
	return weburl.URL(result.Seeds[0]).Origin()
}

// viewLink returns the fragment that shows a list with some filters, which are pairs of a name and a value.
func viewLink(list string, filters ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(filters, 2) {
		query.Set(pair[0], pair[1])
	}
	return "#" + list + "?" + query.Encode()
}

// Pages returns the fragment that lists the pages on which the bot gets a verdict.
func (b bot) Pages(verdict string) string {
	return viewLink("urls", "bot", b.Name, "verdict", verdict, "kind", "page")
}
