package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

// sections are the config keys that are no flag. A command reads one with configSection.
var sections = []string{"urls", "expect"}

type sectionKey string

// commandLineOnly annotates a flag that a config does not set.
const commandLineOnly = "command-line-only"

// loadConfig gives each flag that the command line left alone its value from --config.
// One file serves all commands, so each skips the keys of the others.
func loadConfig(cmd *cobra.Command) error {
	name, _ := cmd.Flags().GetString("config")
	if name == "" {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return fmt.Errorf("cannot read the config: %w", err)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return fmt.Errorf("%s is not valid YAML: %s", name, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return nil
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode {
		return fmt.Errorf("%s:%d: a config is made of lines such as \"delay: 2s\"", name, top.Line)
	}
	known, seen := configKeys(cmd.Root()), map[string]bool{}
	for pair := range slices.Chunk(top.Content, 2) {
		key := strings.ReplaceAll(strings.ToLower(pair[0].Value), "_", "-")
		switch {
		case !slices.Contains(known, key):
			hint := "the keys are the long names of the flags"
			if other := nearest(key, known); other != "" {
				hint = fmt.Sprintf("did you mean %q?", other)
			}
			err = fmt.Errorf("the key %q is unknown: %s", pair[0].Value, hint)
		case seen[key]:
			err = fmt.Errorf("the key %q stands twice: keep one, with a list if it takes several values", key)
		case slices.Contains(sections, key):
			cmd.SetContext(context.WithValue(cmd.Context(), sectionKey(key), pair[1]))
		default:
			err = setFlag(cmd.Flags(), key, pair[1])
		}
		seen[key] = true
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, pair[0].Line, err)
		}
	}
	return nil
}

func configKeys(root *cobra.Command) []string {
	keys := map[string]bool{}
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { keys[flag.Name] = true })
	}
	delete(keys, "help")
	delete(keys, "config")
	return append(slices.Sorted(maps.Keys(keys)), sections...)
}

// nearest returns the known word that another probably misspells, or "".
func nearest(word string, known []string) string {
	distance := func(other string) int { return levenshtein.ComputeDistance(word, other) }
	if other := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) }); distance(other) <= min(2, len(other)/2) {
		return other
	}
	return ""
}

func setFlag(flags *pflag.FlagSet, key string, node *yaml.Node) error {
	flag := flags.Lookup(key)
	if flag == nil || flag.Changed || flag.Annotations[commandLineOnly] != nil {
		return nil
	}
	values, err := scalars(node)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	if repeats := flag.Value.Type() == repeatable || flag.Value.Type() == "stringSlice"; !repeats && len(values) > 1 {
		return fmt.Errorf("%s takes one value here, not a list", key)
	}
	for _, value := range values {
		// YAML has more words for true and false than flags do.
		if on := false; flag.Value.Type() == "bool" && yaml.Unmarshal([]byte(value), &on) == nil {
			value = fmt.Sprint(on)
		}
		if err := flags.Set(key, value); err != nil {
			return err
		}
	}
	return nil
}

// scalars returns a value, or a list of them, as flags take them. A pair becomes "name: value".
func scalars(node *yaml.Node) (values []string, err error) {
	switch node.Kind {
	case yaml.AliasNode:
		if node.Alias.Kind != yaml.ScalarNode {
			return nil, errors.New("an alias may stand only for a single value")
		}
		return scalars(node.Alias)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			more, err := scalars(item)
			if err != nil {
				return nil, err
			}
			values = append(values, more...)
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[1].Kind != yaml.ScalarNode {
				return nil, errors.New("the value is nested too deeply: give a value or a list of values")
			}
			values = append(values, pair[0].Value+": "+pair[1].Value)
		}
	default:
		if node.Tag != "!!null" {
			values = []string{node.Value}
		}
	}
	return values, nil
}

// configSection returns a section of the config, or nil.
func configSection(cmd *cobra.Command, key string) *yaml.Node {
	node, _ := cmd.Context().Value(sectionKey(key)).(*yaml.Node)
	return node
}
