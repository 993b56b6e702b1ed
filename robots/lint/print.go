package lint

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/internal/plain"
)

// A Printer writes results as text for people. Nothing that it quotes from a file can act on a terminal.
type Printer struct {
	// Colour adds a terminal's colours. They never carry a meaning that the words do not.
	Colour bool
}

const red, green, yellow, cyan = 31, 32, 33, 36

var levelColours = map[Level]int{Error: red, Warning: yellow, Note: cyan}

func (p Printer) paint(colour int, text string) string {
	if !p.Colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
}

// Findings writes findings as a compiler does. Source names the file to which their lines belong.
func (p Printer) Findings(w io.Writer, source string, findings ...Finding) error {
	const mostURLs = 5
	out := bufio.NewWriter(w)
	say := func(label, text string) {
		fmt.Fprintf(out, "%8s %s\n", label, plain.Text(strings.ReplaceAll(text, "\t", " ")))
	}
	for _, f := range findings {
		place := plain.Text(source)
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		fmt.Fprintf(out, "%s: %s: %s [%s]\n", place, p.paint(levelColours[f.Level], string(f.Level)), plain.Text(f.Message), f.ID)
		if f.Text != "" {
			say(fmt.Sprintf("%7d |", f.Line), f.Text)
		}
		for _, url := range f.URLs[:min(len(f.URLs), mostURLs)] {
			say("url:", url)
		}
		if len(f.URLs) > mostURLs {
			say("", fmt.Sprintf("and %d more", len(f.URLs)-mostURLs))
		}
		label := "fix:"
		for line := range strings.SplitSeq(f.Fix, "\n") {
			say(label, line)
			label = ""
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// Count returns a phrase such as "1 error, 2 notes", or "no findings".
func Count(findings []Finding) string {
	counts := map[Level]int{}
	for _, finding := range findings {
		counts[finding.Level]++
	}
	var parts []string
	for _, level := range slices.Backward(levels) {
		if counts[level] > 0 {
			parts = append(parts, plural(counts[level], string(level)))
		}
	}
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

// Changes writes those of a [Difference], and shows together the bots that change alike.
func (p Printer) Changes(w io.Writer, changes []Change) error {
	var groups alike
	var text strings.Builder
	for i, c := range changes {
		verb := p.paint(red, "closes")
		if c.New == "allowed" {
			verb = p.paint(green, "opens ")
		}
		change := fmt.Sprintf("%s  (was %s; now %s)", c.Path, decider(c.OldLine, c.OldRule), decider(c.NewLine, c.NewRule))
		fmt.Fprintf(&text, "  %s %s\n", verb, plain.Text(change))
		if i == len(changes)-1 || changes[i+1].Agent != c.Agent {
			groups.add(c.Agent, text.String())
			text.Reset()
		}
	}
	out := bufio.NewWriter(w)
	for i, text := range groups.texts {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "For %s:\n%s", groups.names(text), text)
	}
	return out.Flush()
}

func decider(line int, rule string) string {
	if line == 0 {
		return "no rule"
	}
	return fmt.Sprintf(`line %d, "%s"`, line, rule)
}

// Others words the changes that touch no verdict, those of delays and sitemaps.
func (d Difference) Others() (sentences []string) {
	var delays alike
	for _, change := range d.Delays {
		delays.add(change.Agent, fmt.Sprintf("from %s to %s", delayText(change.Old), delayText(change.New)))
	}
	for _, text := range delays.texts {
		sentences = append(sentences, fmt.Sprintf("The crawl delay changes %s for %s.", text, delays.names(text)))
	}
	for _, url := range d.RemovedSitemaps {
		sentences = append(sentences, "Sitemap removed: "+url)
	}
	for _, url := range d.AddedSitemaps {
		sentences = append(sentences, "Sitemap added: "+url)
	}
	return sentences
}

func delayText(delay time.Duration) string {
	if delay == 0 {
		return "none"
	}
	return delay.String()
}

// alike gathers the agents of which the same is said, in the order in which it is first said.
type alike struct {
	texts  []string
	agents map[string][]string
}

func (a *alike) add(agent, text string) {
	if a.agents == nil {
		a.agents = map[string][]string{}
	}
	if a.agents[text] == nil {
		a.texts = append(a.texts, text)
	}
	a.agents[text] = append(a.agents[text], agent)
}

func (a *alike) names(text string) string {
	names := slices.Clone(a.agents[text])
	if names[0] == "*" {
		names = append(names[1:], "any bot that neither file names")
	}
	return series(names)
}
