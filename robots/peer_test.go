package robots_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	peer "github.com/temoto/robotstxt"

	"github.com/mannerbot/mannerbot/robots"
)

// benchmarkFiles returns the files of the folder in MANNERBOT_TEST_ROBOTS, or else a made-up one.
func benchmarkFiles(b *testing.B) (files [][]byte) {
	folder := os.Getenv("MANNERBOT_TEST_ROBOTS")
	if folder == "" {
		text := []byte("User-agent: *\n")
		for i := range 40 {
			text = fmt.Appendf(text, "Disallow: /part-%d/\nDisallow: /shop/*/filter-%[1]d\n", i)
		}
		return [][]byte{text}
	}
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		files = append(files, text)
	}
	return files
}

// BenchmarkBesidePeer compares with the parser that colly uses. An operation is all files, or all their paths.
func BenchmarkBesidePeer(b *testing.B) {
	files, googlebot, rulePath := benchmarkFiles(b), agent(b, "Googlebot"), regexp.MustCompile(`(?i)allow:\s*(/\S*)`)
	for name, parse := range map[string]func([]byte) func(string) bool{
		"mannerbot": func(text []byte) func(string) bool {
			rules := robots.Parse(text).For(googlebot)
			return func(path string) bool { return rules.Check(path).Allowed }
		},
		"temoto": func(text []byte) func(string) bool {
			file, err := peer.FromBytes(text)
			if err != nil {
				file = &peer.RobotsData{}
			}
			return file.FindGroup(googlebot.Name).Test
		},
	} {
		b.Run("parse/"+name, func(b *testing.B) {
			for b.Loop() {
				for _, text := range files {
					parse(text)
				}
			}
		})
		var checks []func()
		for _, text := range files {
			allows, paths := parse(text), []string{"/", "/articles/2030/a-page.html?ref=home"}
			for _, match := range rulePath.FindAllSubmatch(text, -1) {
				paths = append(paths, strings.NewReplacer("*", "some/thing", "$", "").Replace(string(match[1])))
			}
			for _, path := range paths {
				checks = append(checks, func() { allows(path) })
			}
		}
		b.Run("check/"+name, func(b *testing.B) {
			for b.Loop() {
				for _, check := range checks {
					check()
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(checks)), "ns/verdict")
		})
	}
}
