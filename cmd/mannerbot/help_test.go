package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestHelpShowsEachFlagOnce(t *testing.T) {
	for _, cmd := range newRootCommand(nil).Commands() {
		var help strings.Builder
		if status := run([]string{cmd.Name(), "--help"}, nil, &help, &help); status != 0 {
			t.Fatalf("status %d: %s", status, &help)
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			rows := regexp.MustCompile(`(?m)^  (-\w, |    )--`+flag.Name+` `).FindAllString(help.String(), -1)
			if len(rows) != 1 && !flag.Hidden {
				t.Errorf("the help of %s has %d rows for --%s: see flagGroups", cmd.Name(), len(rows), flag.Name)
			}
		})
	}
}

func TestHelpLeavesRoomForDescriptions(t *testing.T) {
	for _, cmd := range newRootCommand(nil).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if value, _ := pflag.UnquoteUsage(flag); len(flag.Name+value) > 40 {
				t.Errorf("in the help of %s, --%s %s takes over half a terminal", cmd.Name(), flag.Name, value)
			}
		})
	}
}

func TestHelpGroupsTheCommands(t *testing.T) {
	for _, cmd := range newRootCommand(nil).Commands() {
		if cmd.GroupID == "" && cmd.Name() != "demo" {
			t.Errorf("%s is in no group", cmd.Name())
		}
	}
}
