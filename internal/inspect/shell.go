package inspect

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page with more than this stands without its scripts.
const (
	fewWords = 20
	fewLinks = 3
)

var (
	// Scripts that count visitors or show ads add no content.
	tracker = regexp.MustCompile(`(?i)analytics|googletag|gtag\(|gtag/js|dataLayer|` +
		`adsbygoogle|googlesyndication|google_ad_client|doubleclick|` +
		`plausible|matomo|piwik|_paq|fbq\(|fbevents|hotjar|clarity\.ms|cloudflareinsights|/cdn-cgi/|/_vercel/|usefathom|umami|` +
		`goatcounter|gc\.zgo\.at|statcounter|mc\.yandex|hm\.baidu|stats\.wp\.com`)
	executable = regexp.MustCompile(`(?i)^\s*(module|.*(java|ecma)script.*)?\s*$`)
	// The ids of the elements that frameworks fill.
	mountID = regexp.MustCompile(
		`(?i)^(_*(next|nuxt|gatsby)|(.*[-_])?(root|app|application|mount|react|svelte|vue)([-_].*)?|main|content)$`)
	// What a shell shows while it waits.
	waiting = regexp.MustCompile(`(?i)loading|please wait|javascript`)
	spinner = regexp.MustCompile(`(?i)\b(spin(ner)?|(pre)?load(er|ing))\b`)
)

// maxTrackerSize bounds the inline scripts that may be a tracker's snippet. An application's bundle may name one too.
const maxTrackerSize = 2 << 10

// NeedsScripts reports whether a page in UTF-8 has scripts, and almost no text or links without them.
// It stops at the first text or links that show otherwise.
func NeedsScripts(text []byte) bool {
	s := shell{cursor: newCursor(text)}
	for s.next() {
		switch {
		case s.kind == html.TextToken:
			s.readText()
		case s.kind == html.EndTagToken:
			s.close()
		case s.opens():
			s.open()
		}
		if s.words > fewWords || s.links > fewLinks {
			return false
		}
	}
	bare := s.links == 0 && !s.hasMedia && (s.words == 0 || waiting.Match(s.shown))
	return (bare || s.hasEmptyMount) && s.hasOwnScript()
}

// A shell is what a page holds for a bot that runs no scripts.
type shell struct {
	*cursor
	words, links int
	shown        []byte
	hasMedia     bool
	// inMount is set while nothing but a waiting message has followed the start of an element that scripts fill.
	inMount, hasEmptyMount bool
	// unseen counts the open noscript and template elements, whose text is a plea for scripts or their material.
	unseen int
	// scripts are the addresses and the code of those that a browser would run. They are judged only if it comes to that.
	scripts            [][]byte
	inScript, hasLarge bool
}

func (s *shell) readText() {
	switch {
	case s.within == atom.Script && s.inScript && len(s.Raw()) > maxTrackerSize:
		s.hasLarge = true
	case s.within == atom.Script && s.inScript:
		s.scripts = append(s.scripts, bytes.Clone(s.Raw()))
	case s.within == 0:
		text := s.Text()
		words := countWords(text)
		if words == 0 || s.unseen > 0 && words <= 2*fewWords {
			return
		}
		s.words += words
		if s.words <= fewWords {
			s.shown = append(s.shown, text...)
			s.inMount = s.inMount && waiting.Match(text)
		}
	}
}

func (s *shell) open() {
	switch s.element {
	case atom.Script:
		s.openScript()
	case atom.Noscript, atom.Template:
		s.unseen++
	case atom.A, atom.Area:
		if s.unseen == 0 {
			s.links, s.inMount = s.links+1, false
		}
	case atom.Img, atom.Video, atom.Audio, atom.Iframe, atom.Frame, atom.Object, atom.Embed, atom.Input, atom.Canvas:
		if s.unseen == 0 {
			s.openMedia()
		}
	case atom.Main:
		s.inMount = true
	case atom.Div, atom.Section, 0:
		s.inMount = s.inMount || s.element == 0 && mountID.Match(s.name)
		for key, value := range s.attributes() {
			s.inMount = s.inMount || string(key) == "id" && mountID.Match(value)
		}
	}
}

func (s *shell) openMedia() {
	for key, value := range s.attributes() {
		if string(key) == "src" && spinner.Match(value) {
			return
		}
	}
	s.hasMedia, s.inMount = true, false
}

func (s *shell) openScript() {
	var source []byte
	runs := true
	for key, value := range s.attributes() {
		switch string(key) {
		case "src":
			source = bytes.Clone(value)
		case "type":
			runs = executable.Match(value)
		}
	}
	s.inScript = runs && source == nil
	if runs && source != nil {
		s.scripts = append(s.scripts, source)
	}
}

func (s *shell) close() {
	switch s.element {
	case atom.Noscript, atom.Template:
		s.unseen = max(s.unseen-1, 0)
	case atom.Div, atom.Section, atom.Main, 0:
		s.hasEmptyMount = s.hasEmptyMount || s.inMount
	}
}

func (s *shell) hasOwnScript() bool {
	for _, script := range s.scripts {
		if len(bytes.TrimSpace(script)) > 0 && !tracker.Match(script) {
			return true
		}
	}
	return s.hasLarge
}
