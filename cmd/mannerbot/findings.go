package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/sarif"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const neverFail = "never"

// findingFlags say which findings are shown, and which fail a run.
type findingFlags struct {
	failOn lint.Level
	ignore []string
}

func (f *findingFlags) register(cmd *cobra.Command) {
	f.failOn = lint.Warning
	addChoice(cmd, &f.failOn, "fail-on", "lightest level that makes the exit status 1", lint.Error, lint.Warning, lint.Note, neverFail)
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
	fails := func(finding lint.Finding) bool { return finding.Level.Compare(f.failOn) >= 0 }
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
		if err == nil && len(robots.AgentsFor(e.Agent)) == 0 {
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
		var all []audit.Finding
		for _, finding := range findings {
			all = append(all, audit.Finding{Finding: finding, Targets: len(finding.URLs), Source: source})
		}
		return sarif.Write(w, all)
	}
	return newPrinter(w).Findings(w, source, findings...)
}

func writeRows[Row any](w io.Writer, rows []Row) error {
	out := bufio.NewWriter(w)
	encoder := plain.NewJSONEncoder(out)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return out.Flush()
}
