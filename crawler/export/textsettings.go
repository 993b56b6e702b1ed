package export

import (
	"cmp"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// textSettings say how a page's text is made. An empty format means that there is none.
type textSettings struct {
	format        crawler.TextFormat
	content, drop []string
}

// keptText returns the settings by which a crawl made the text in its records.
func keptText(settings *stored.Settings) textSettings {
	return textSettings{crawler.TextFormat(settings.Text), settings.Content, settings.Drop}
}

// over fills in the settings that were not given.
func (s textSettings) over(kept textSettings) textSettings {
	s.format = cmp.Or(s.format, kept.format)
	if s.content == nil {
		s.content = kept.content
	}
	if s.drop == nil {
		s.drop = kept.drop
	}
	return s
}

func (s textSettings) equal(other textSettings) bool {
	return s.format == other.format && slices.Equal(s.content, other.content) && slices.Equal(s.drop, other.drop)
}

func (s textSettings) selectors() (*content.Selectors, error) {
	return content.NewSelectors(s.content, s.drop)
}
