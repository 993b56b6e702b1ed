package robots

import (
	"net/http"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

const generalName = "robots"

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
		for item := range strings.SplitSeq(line, ",") {
			before, after, found := strings.Cut(item, ":")
			if before = strings.ToLower(strings.TrimSpace(before)); found && isBotName(before) {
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
	// NoIndex asks the bot not to keep the page's content.
	NoIndex bool
	// NoFollow asks the bot not to follow the page's links.
	NoFollow bool

	noAI bool
}

// Directives adds up the tags that speak to the agent. The most restrictive wins.
func (a Agent) Directives(tags []Tag) Directives {
	var d Directives
	for _, tag := range tags {
		if !a.reads(tag.Name) {
			continue
		}
		previous := ""
		for word := range strings.FieldsFuncSeq(strings.ToLower(tag.Content), isSeparator) {
			switch word {
			case "noindex":
				d.NoIndex = true
			case "nofollow":
				d.NoFollow = true
			case "noai":
				d.noAI = true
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
