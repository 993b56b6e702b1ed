package main

import (
	"reflect"
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

// An empty shell variable in a crontab must not mean no delay, or a depth of zero.
func TestAnEmptyValueLeavesASettingAtItsDefault(t *testing.T) {
	t.Parallel()
	for field, name := range keptFlags {
		var flags crawlFlags
		cmd := &cobra.Command{}
		cmd.SetContext(t.Context())
		flags.register(cmd, "")
		allowUnset(cmd)
		if cmd.Flags().Lookup(name) == nil {
			continue
		}
		if err := cmd.Flags().Set(name, ""); err != nil {
			t.Fatal(err)
		}
		job, err := flags.prepare(cmd, []string{"https://a.test/"})
		if err != nil {
			t.Fatal(err)
		}
		value := reflect.ValueOf(job.crawler).Elem().FieldByName(field)
		isEmpty := value.IsZero() || value.Kind() == reflect.Map && value.Len() == 0
		if !isEmpty || !slices.Contains(job.crawler.Unset, field) {
			t.Errorf(`--%s "" gives %v, and unsets %v`, name, value, job.crawler.Unset)
		}
	}
}
