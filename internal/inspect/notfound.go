package inspect

import (
	"regexp"
	"strings"
)

const (
	// littleProse is the most words outside links and furniture that an error page has. An article about such pages has more.
	littleProse = 80
	// longestNotice is the most bytes of a title or heading that are read.
	longestNotice = 300
)

var (
	// A title is often a notice and the site's name, and a notice may be several sentences.
	separator = regexp.MustCompile(`\s+[-–—/»]+\s+|::|[|·•:!.,()\[\]｜：。！]`)
	// The number alone, or beside the site's name.
	bareNumber = regexp.MustCompile(`^404($|:| [-–—|·•] )| [-–—|·•] 404$`)
	// A notice is a whole piece that says no more than that the page is not there.
	notice = regexp.MustCompile(`^((wh)?oops |sorry )?((http )?(error )?(404|410)( error)? )?(` + strings.Join([]string{
		`((the|this|that) )?(requested )?((web ?)?(page|file|url|document|article|post|product|item|content|resource) )?` +
			`((you('re| are| were) looking for|you requested) )?` +
			`((was |is )?not found|(could not|couldn't|cannot|can't|can not) be found)`,
		`((the|this|that) )?(requested )?(page|file|url|document|article|post|product|item) ` +
			`((you('re| are| were) looking for|you requested) )?` +
			`((does not|doesn't) exist|no longer exists|(is )?missing)`,
		`(we )?(can't|cannot|couldn't|could not) find (that|this|the) page( you('re| are| were) looking for)?`,
		`no such page|nothing found|(http )?error 404|404 error|410 gone`,
		`((die )?seite )?(wurde )?nicht gefunden|page (introuvable|non trouvée)`,
		`p[áa]gina (no encontrada|não encontrada|non trovata|niet gevonden)`,
		`nie znaleziono strony|sidan (hittades inte|kunde inte hittas)|страница не найдена`,
		`(お探しの)?ページ[がは]見つかりません(でした)?|页面不存在|页面未找到|找不到(页面|網頁)`,
	}, "|") + `)( \(?404\)?)?$`)
)

// saysNotFound reports whether the page has the title or the heading of an error page, and little else.
func (p *Page) saysNotFound(shown *outline) bool {
	content := shown.chosen()
	return content.prose <= littleProse && (p.isNotice(p.Document.Title) || p.isNotice(content.heading))
}

func (p *Page) isNotice(text string) bool {
	if len(text) > longestNotice {
		return false
	}
	text = strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(text), " ")), "’", "'")
	for _, piece := range separator.Split(text, -1) {
		if notice.MatchString(strings.TrimSpace(piece)) {
			return true
		}
	}
	// The bare number may be that of an issue or a room, and then the URL has it too.
	return bareNumber.MatchString(text) && !strings.Contains(p.URL.Path(), "404")
}
