package robots

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/internal/httpdate"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

const generalName = "robots"

// maxDates bounds the work that one tag can cause.
const maxDates = 8

// maxDatedItem leaves room for a bot's name and the directive before a date.
const maxDatedItem = 2 * httpdate.MaxLength

var (
	unavailableAfter = regexp.MustCompile(`(?i)\bunavailable_after\s*:\s*`)
	// continuesDate matches what follows a comma in a date: a number, or a month and a number.
	continuesDate = regexp.MustCompile(`(?i)^\s*([a-z]+\.? +)?\d+(st|nd|rd|th)?\b`)
)

// A Tag is something that a page says about itself, in a meta tag or a header.
type Tag struct {
	// Name is the meta tag's name. For X-Robots-Tag it is the bot addressed, or "robots" for all.
	Name    string `json:"name"`
	Content string `json:"content"`
	// Header is set if the tag came with the response's headers.
	Header bool `json:"header,omitempty"`
}

// HeaderTags returns the tags among a response's headers: X-Robots-Tag, Content-Usage, Content-Signal and TDM-Reservation.
func HeaderTags(header http.Header) []Tag {
	var tags []Tag
	for _, line := range header["X-Robots-Tag"] {
		// A bot's name governs the rest of its line, up to the next name.
		name := generalName
		for _, item := range splitItems(line) {
			before, after, found := strings.Cut(item, ":")
			before = strings.ToLower(strings.TrimSpace(before))
			if found && isBotName(before) {
				name, item = before, after
			}
			tags = append(tags, Tag{name, strings.TrimSpace(item), true})
		}
	}
	for _, name := range []string{"Content-Usage", "Content-Signal", "Tdm-Reservation"} {
		if values := header[name]; values != nil {
			tags = append(tags, Tag{strings.ToLower(name), strings.Join(values, ","), true})
		}
	}
	for i := range tags {
		if tags[i].Name == "*" {
			tags[i].Name = generalName
		}
	}
	return tags
}

// splitItems splits a line at its commas, except for those within a date.
func splitItems(line string) (items []string) {
	for piece := range strings.SplitSeq(line, ",") {
		last := len(items) - 1
		inDate := last >= 0 && len(items[last]) < maxDatedItem && unavailableAfter.MatchString(items[last])
		if inDate && continuesDate.MatchString(piece) {
			items[last] += "," + piece
		} else {
			items = append(items, piece)
		}
	}
	return items
}

// leadingDate returns the longest run of whole words at the start of text that is a date, and its length, or 0.
func leadingDate(text string) (date time.Time, length int) {
	for end := min(len(text), httpdate.MaxLength); end > 0; end-- {
		if end < len(text) && !strings.ContainsRune(",; \t\r\n", rune(text[end])) {
			continue
		}
		if date, ok := httpdate.Parse(text[:end]); ok {
			return date, end
		}
	}
	return time.Time{}, 0
}

// hasExpired reports whether a tag's content has an unavailable_after date that is past. An invalid date is ignored.
func hasExpired(content string) bool {
	for _, found := range unavailableAfter.FindAllStringIndex(content, maxDates) {
		if date, length := leadingDate(content[found[1]:]); length > 0 && date.Before(time.Now()) {
			return true
		}
	}
	return false
}

func isBotName(word string) bool {
	return word != "" && !takesValue(word) && robotstxt.Token(word, robotstxt.RFC) == word
}

func takesValue(directive string) bool {
	switch directive {
	case "max-snippet", "max-image-preview", "max-video-preview", "unavailable_after":
		return true
	}
	return false
}

// Directives are what a page asks of a bot that has fetched it.
type Directives struct {
	// NoIndex asks the bot not to keep the page's content. An unavailable_after date that is past says so too.
	NoIndex bool
	// NoFollow asks the bot not to follow the page's links.
	NoFollow bool

	noAI, noTraining bool
}

// Directives adds up the tags that speak to the agent. The most restrictive wins.
func (a Agent) Directives(tags []Tag) Directives {
	var d Directives
	for _, tag := range tags {
		if !a.reads(tag.Name) {
			continue
		}
		d.NoIndex = d.NoIndex || hasExpired(tag.Content)
		previous := ""
		for word := range strings.FieldsFuncSeq(strings.ToLower(tag.Content), isSeparator) {
			switch word {
			case "noindex":
				d.NoIndex = true
			case "nofollow":
				d.NoFollow = true
			case "noai":
				d.noAI = true
			case "noarchive":
				d.noTraining = a.NoArchiveStopsTraining
			case "none":
				if !takesValue(previous) {
					d.NoIndex, d.NoFollow = true, true
				}
			}
			previous = word
		}
	}
	return d
}

func isSeparator(r rune) bool { return r == ',' || r == ';' || r == ':' || r <= ' ' || r == '\u00a0' }
