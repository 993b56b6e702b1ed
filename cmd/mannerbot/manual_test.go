package main

import (
	"bytes"
	"cmp"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

func manualPages() []string {
	pages, _ := fs.Glob(os.DirFS("../.."), "docs/*.md")
	return append(pages, "README.md")
}

func readManual(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func codeBlocks(t *testing.T, text, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatalf("the text has no block of %s", language)
	}
	return blocks
}

type typedCommand struct {
	words          []string
	stdout, stderr string
	status         exitStatus
}

// typeCommands runs the mannerbot commands of a manual's text in a folder, on a site in place of example.com and without the delay.
func typeCommands(t *testing.T, text, site, folder string) (typed []typedCommand) {
	t.Helper()
	spelling := strings.NewReplacer("go run ./cmd/", "", "@example.com", "@example.com", "https://example.com", site, "example.com", site)
	for line := range strings.Lines(strings.Join(codeBlocks(t, text, "sh"), "")) {
		line, _, _ = strings.Cut(line, "#")
		line, input, _ := strings.Cut(line, " < ")
		words := strings.Fields(spelling.Replace(line))
		if len(words) < 2 || words[0] != "mannerbot" {
			continue
		}
		if words[1] == "crawl" || words[1] == "audit" {
			words = append(words, "--delay", "0s")
		}
		if slices.Contains(words, "--render") {
			flags, _ := tryBrowser(t.Context()) // A test that needs a browser has made sure of one.
			words = append(words, flags...)
		}
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, append(os.Environ(), "TMPDIR="+folder), &stdout, &stderr
		if input != "" {
			text, _ := os.ReadFile(filepath.Join(folder, strings.TrimSpace(input))) // Without it, the command fails.
			cmd.Stdin = bytes.NewReader(text)
		}
		err := cmd.Run()
		status := exitStatus(cmd.ProcessState.ExitCode())
		if status != 0 && status != exitFindings {
			t.Errorf("%s: %v\n%s%s", words, err, &stdout, &stderr)
		}
		typed = append(typed, typedCommand{words, stdout.String(), stderr.String(), status})
	}
	return typed
}

func TestEveryFlagAndKeyIsDocumented(t *testing.T) {
	reference, example := readManual(t, "docs/commands.md"), readManual(t, "config.example.yaml")
	for _, key := range configKeys(newRootCommand(nil)) {
		mention := "`--" + key + "[` ]"
		if slices.Contains(sections, key) {
			mention = "`" + key + "`"
		}
		if !regexp.MustCompile(mention).MatchString(reference) {
			t.Errorf("docs/commands.md lacks %s", key)
		}
		if !regexp.MustCompile(`(?m)^#?` + key + ":").MatchString(example) {
			t.Errorf("config.example.yaml lacks %s", key)
		}
	}
}

func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	site, folder := httptest.NewServer(demosite.Handler()), t.TempDir()
	defer site.Close()
	writeFile(t, filepath.Join(folder, "robots.txt"), demosite.Robots(site.URL))
	typed := typeCommands(t, readManual(t, "README.md"), site.URL, folder)
	for _, command := range typed {
		hasOutput := command.stdout != ""
		if out := slices.Index(command.words, "--out"); out >= 0 {
			file, err := os.Stat(filepath.Join(folder, command.words[out+1]))
			hasOutput = err == nil && file.Size() > 0
		}
		if !hasOutput {
			t.Errorf("%s wrote nothing\n%s", command.words, command.stderr)
		}
	}
	if len(typed) < 3 {
		t.Errorf("found only %d commands", len(typed))
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(manualPages(), "CONTRIBUTING.md", "CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(readManual(t, page), ""), -1) {
			target := readManual(t, path.Join(path.Dir(page), cmp.Or(match[1], path.Base(page))))
			heading := `(?im)^#+ \W*` + strings.ReplaceAll(match[2], "-", `\W+`) + `\W*$`
			if match[2] != "" && !regexp.MustCompile(heading).MatchString(strings.NewReplacer(".", "", "'", "").Replace(target)) {
				t.Errorf("%s links to %s#%s, which is no heading", page, match[1], match[2])
			}
		}
	}
}
