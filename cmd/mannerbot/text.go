package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// textSettings say how a page's text is made. An empty format means that there is none.
type textSettings struct {
	format        string
	content, drop []string
}

func (s *textSettings) register(cmd *cobra.Command) {
	addChoice(cmd, &s.format, "text", "add each page's main content to its record, with its description, language and hash",
		string(content.Markdown), string(content.Plain))
	cmd.Flags().StringArrayVar(&s.content, "content", nil, "take a page's text from what this CSS `selector` matches; repeatable")
	cmd.Flags().StringArrayVar(&s.drop, "drop", nil, "leave what this CSS `selector` matches out of a page's text; repeatable")
}

// keptText returns the settings by which a crawl made the text in its records.
func keptText(settings *stored.Settings) textSettings {
	return textSettings{settings.Text, settings.Content, settings.Drop}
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

func (s textSettings) hasSelectors() bool { return len(s.content)+len(s.drop) > 0 }

func (s textSettings) selectors() (*content.Selectors, error) {
	return content.NewSelectors(s.content, s.drop)
}

var errNoText = errors.New("it was fetched before the crawl made text or kept bodies, and --refresh fetches it again")
