package main

import (
	"bytes"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/demosite"
)

func readManual(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func codeBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readManual(t, "README.md"), -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatalf("the README has no block of %s", language)
	}
	return blocks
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

// TestTheReadmesCommands runs them on the demo's blog, in place of example.com and without the delay.
func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()
	folder, ran := t.TempDir(), 0
	if err := os.WriteFile(filepath.Join(folder, "robots.txt"), []byte(demosite.Robots(site.URL)), 0o600); err != nil {
		t.Fatal(err)
	}
	spelling := strings.NewReplacer("go run ./cmd/", "", "@example.com", "@example.com", "https://example.com", site.URL, "example.com", site.URL)
	for line := range strings.Lines(strings.Join(codeBlocks(t, "sh"), "")) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(spelling.Replace(line))
		if len(words) < 2 || words[0] != "mannerbot" {
			continue
		}
		if words[1] == "crawl" || words[1] == "audit" {
			words = append(words, "--delay", "0s")
		}
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, append(os.Environ(), "TMPDIR="+folder), &stdout, &stderr
		err := cmd.Run()
		if out := slices.Index(words, "--out"); out >= 0 {
			text, _ := os.ReadFile(filepath.Join(folder, words[out+1]))
			stdout.Write(text)
		}
		if status := exitStatus(cmd.ProcessState.ExitCode()); status != 0 && status != exitFindings || stdout.Len() == 0 {
			t.Errorf("%s: %v, with %d bytes of output\n%s", line, err, stdout.Len(), &stderr)
		}
		ran++
	}
	if ran < 3 {
		t.Errorf("found only %d commands", ran)
	}
}

func TestTheReadmesGoCompiles(t *testing.T) {
	t.Parallel()
	for _, program := range codeBlocks(t, "go") {
		file := filepath.Join(t.TempDir(), "main.go")
		if err := os.WriteFile(file, []byte(program), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", os.DevNull, file).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}
}
