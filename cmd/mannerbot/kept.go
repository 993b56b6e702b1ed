package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// keptFlags has the flag for each setting that a state remembers, by the library's name for that.
var keptFlags = map[string]string{
	"UserAgent": "user-agent", "Contact": "contact", "Delay": "delay", "AddressDelay": "address-delay",
	"Scope": "scope", "Include": "include", "Exclude": "exclude", "IgnoreParams": "ignore-param", "MaxDepth": "depth",
	"Sitemaps": "sitemaps", "Purpose": "purpose", "MaxBytes": "max-bytes", "KeepBodies": "keep-bodies", "CheckExternal": "external",
	"Text": "text", "Content": "content", "Drop": "drop", "Compare": "compare", "Render": "render", "Assets": "assets",
	"Click": "click", "FollowActions": "follow-actions",
	stored.FieldsName: "extract",
	"Jar":             "cookies", "Header": "header", "Proxy": "proxy", "Resolve": "resolve", "Signature": "sign-key",
}

func flagFor(field string) string {
	if flag, ok := keptFlags[field]; ok {
		return "--" + flag
	}
	return field
}

// An unsettable is a flag that also takes an empty value, or false. A stored crawl then goes on without that setting.
type unsettable struct {
	pflag.Value
	isUnset bool
}

func (u *unsettable) Set(text string) error {
	if text == "" {
		u.isUnset = true
		return nil
	}
	if on, err := strconv.ParseBool(text); err == nil && u.Type() == "bool" {
		u.isUnset = !on
	}
	return u.Value.Set(text)
}

// allowUnset must be called once the command has all its flags.
func allowUnset(cmd *cobra.Command) {
	for _, name := range keptFlags {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			flag.Value, flag.DefValue = &unsettable{Value: flag.Value}, ""
		}
	}
}

func unsetFields(cmd *cobra.Command) (fields []string) {
	for field, name := range keptFlags {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			if value, ok := flag.Value.(*unsettable); ok && value.isUnset {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// explainMissing says in flags what a stored crawl cannot go on without.
func explainMissing(err error) error {
	missing, ok := errors.AsType[*crawler.MissingError](err)
	if !ok {
		return err
	}
	var had, without []string
	for _, field := range missing.Fields {
		flag := flagFor(field)
		if flag == field {
			return fmt.Errorf("this crawl was begun by a program with a %s, which the command cannot give: go on with that program", field)
		}
		without = append(without, flag+` ""`)
		if field == "Header" {
			flag += " for " + english.WordSeries(missing.Headers, "and")
		}
		had = append(had, flag)
	}
	return fmt.Errorf("this crawl had %s, which a state does not store: give that again, or go on without it by %s",
		english.WordSeries(had, "and"), strings.Join(without, " "))
}

func explainReplacement(r crawler.Replacement) string {
	flag := flagFor(r.Field)
	if r.Field == stored.FieldsName {
		flag = "choice of --extract and --rows"
	}
	return fmt.Sprintf("This run's %s replaces the stored one, for later runs too.", flag)
}
