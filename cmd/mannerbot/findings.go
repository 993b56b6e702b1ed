package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/crawler/audit/sarif"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const neverFail = "never"

// findingFlags say which findings are shown, and which fail a run.
type findingFlags struct {
	failOn string
	ignore []string
}

func (f *findingFlags) register(cmd *cobra.Command) {
	f.failOn = string(lint.Warning)
	addChoice(cmd, &f.failOn, "fail-on", "lightest level that makes the exit status 1",
		string(lint.Error), string(lint.Warning), string(lint.Note), neverFail)
	cmd.Flags().StringSliceVar(&f.ignore, "ignore", nil, "leave out the findings with this `id`; repeat it, or give a list with commas")
	complete(cmd, "ignore", allFindingIDs)
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.readIgnored() }
}

// keep returns the findings that --ignore does not name.
func (f *findingFlags) keep(findings []lint.Finding) []lint.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(finding lint.Finding) bool { return slices.Contains(f.ignore, finding.ID) })
}

// status returns exitFindings if one of the findings reaches --fail-on, or else nil.
func (f *findingFlags) status(findings []lint.Finding) error {
	fails := func(finding lint.Finding) bool { return finding.Level.Compare(lint.Level(f.failOn)) >= 0 }
	if f.failOn != neverFail && slices.ContainsFunc(findings, fails) {
		return exitFindings
	}
	return nil
}

// readExpectations returns the config's expect section. Each one is well-formed.
func readExpectations(cmd *cobra.Command) ([]lint.Expectation, error) {
	section := configSection(cmd, "expect")
	if section == nil || section.Tag == "!!null" {
		return nil, nil
	}
	items := section.Content
	if section.Kind != yaml.SequenceNode {
		items = []*yaml.Node{section}
	}
	var all []lint.Expectation
	for _, item := range items {
		e, err := readExpectation(item)
		if err == nil {
			_, err = lint.Expect(nil, []lint.Expectation{e})
		}
		if err == nil {
			_, err = namedAgent(cmd, e.Agent)
		}
		if err != nil {
			config, _ := cmd.Flags().GetString("config")
			return nil, fmt.Errorf("%s:%d: expect: %w", config, item.Line, err)
		}
		all = append(all, e)
	}
	return all, nil
}

// readExpectation refuses an unknown key, because a typo would be a check that never fails.
func readExpectation(item *yaml.Node) (e lint.Expectation, err error) {
	const form = `an entry looks like "- {agent: Googlebot, allowed: [/], blocked: [/admin/]}"`
	if item.Kind != yaml.MappingNode {
		return e, fmt.Errorf("this is no list of entries: %s", form)
	}
	for pair := range slices.Chunk(item.Content, 2) {
		values, err := scalars(pair[1])
		if err != nil {
			return e, err
		}
		switch key := strings.ToLower(pair[0].Value); {
		case key == "allowed":
			e.Allowed = append(e.Allowed, values...)
		case key == "blocked":
			e.Blocked = append(e.Blocked, values...)
		case key != "agent":
			return e, fmt.Errorf("the key %q is unknown: %s", pair[0].Value, form)
		case len(values) != 1 || e.Agent != "":
			return e, fmt.Errorf("give each entry one agent: %s", form)
		default:
			e.Agent = values[0]
		}
	}
	return e, nil
}

// writeFindings writes JSON Lines or SARIF, or else text as a compiler does.
// Source names the robots.txt to which the findings' lines belong.
func writeFindings(w io.Writer, format, source string, findings []lint.Finding) error {
	switch format {
	case "jsonl":
		return writeRows(w, findings)
	case "sarif":
		var results []sarif.Result
		for _, finding := range findings {
			results = append(results, sarif.Result{Finding: finding, File: source})
		}
		return sarif.Write(w, results)
	}
	out, painter := bufio.NewWriter(w), newPainter(w)
	for _, finding := range findings {
		writeFinding(out, painter, source, finding)
	}
	return out.Flush()
}

func writeRows[Row any](w io.Writer, rows []Row) error {
	out := bufio.NewWriter(w)
	encoder := newJSONL(out)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

var levelColours = map[lint.Level]colour{lint.Error: red, lint.Warning: "33", lint.Note: "36"}

func writeFinding(w io.Writer, p painter, source string, f lint.Finding) {
	const mostURLs = 5
	if f.Line > 0 {
		source += fmt.Sprintf(":%d", f.Line)
	}
	fmt.Fprintf(w, "%s: %s: %s [%s]\n", plain.Text(source), p.paint(levelColours[f.Level], string(f.Level)), plain.Text(f.Message), f.ID)
	if f.Text != "" {
		say(w, "%7d | %s", f.Line, strings.ReplaceAll(f.Text, "\t", " "))
	}
	for i, url := range f.URLs {
		if i == mostURLs {
			say(w, "         and %d more", len(f.URLs)-i)
			break
		}
		say(w, "    url: %s", url)
	}
	label := "fix:"
	for line := range strings.SplitSeq(f.Fix, "\n") {
		say(w, "%8s %s", label, strings.ReplaceAll(line, "\t", " "))
		label = ""
	}
	fmt.Fprintln(w)
}

// addFormatWith adds --format to a command that writes one more format than text and JSON Lines.
func addFormatWith(cmd *cobra.Command, format *string, more string) {
	*format = "text"
	addChoice(cmd, format, "format", "how to write the result", "text", "jsonl", more)
}

// countFindings returns a phrase such as "1 error, 2 notes", or "no findings".
func countFindings(findings []lint.Finding) string {
	counts := map[lint.Level]int{}
	for _, finding := range findings {
		counts[finding.Level]++
	}
	var parts []string
	for _, level := range []lint.Level{lint.Error, lint.Warning, lint.Note} {
		if counts[level] > 0 {
			parts = append(parts, counted(counts[level], string(level)))
		}
	}
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}
