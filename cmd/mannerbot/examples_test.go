package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// givenToExamples is what a fragment of the manual may use without declaring it.
const givenToExamples = `
var (
	ctx      context.Context
	err      error
	bot      crawler.Crawler
	page     *crawler.Page
	store    frontier.Store
	response *http.Response
	body     []byte
	key      ed25519.PrivateKey
	c        *colly.Collector
	proxyURL *url.URL
	readList func(context.Context, *crawler.Page) error
)`

// importedForExamples are the packages, besides the module's public ones, that a fragment may use without importing them.
var importedForExamples = strings.Fields(`bytes context crypto/ed25519 encoding/json errors fmt io log log/slog net/http net/netip net/url
	os regexp strings time github.com/gocolly/colly/v2 github.com/PuerkitoBio/goquery`)

var (
	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	declaration = regexp.MustCompile(`(?ms)^import (\(.*?^\)|.*?)$|^func ([^\n]*\}|.*?^\})$|^type ([^\n]*[^{\n]|.*?^\})$`)
	isProgram   = regexp.MustCompile(`(?m)^package `)
)

// The manual's examples are the API that must keep working.
func TestTheManualsGoExamplesCompile(t *testing.T) {
	t.Parallel()
	files := token.NewFileSet()
	packages, public := exportData(t)
	imports := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(packages[path]) })
	checked := 0
	for _, page := range manualPages() {
		text := readManual(t, page)
		for _, block := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			place, source := fmt.Sprint(page, ":", strings.Count(text[:block[0]], "\n")+1), text[block[2]:block[3]]
			isWhole := isProgram.MatchString(source)
			if !isWhole {
				source = asProgram(source, slices.Concat(importedForExamples, public))
			}
			file, err := parser.ParseFile(files, "", source, 0)
			if err != nil {
				t.Errorf("%s: %v", place, err)
				continue
			}
			config := types.Config{Importer: imports, Error: func(err error) {
				// What a fragment leaves unused is a soft error.
				if fault, _ := errors.AsType[types.Error](err); isWhole || !fault.Soft {
					t.Errorf("%s: %s", place, fault.Msg)
				}
			}}
			_, _ = config.Check("example", files, []*ast.File{file}, nil)
			checked++
		}
	}
	if checked < 10 {
		t.Errorf("found only %d examples", checked)
	}
}

// asProgram leaves a fragment's imports, types and functions at the top level, and puts its statements in a function.
func asProgram(fragment string, imports []string) string {
	program := "package example\n"
	for _, path := range imports {
		if !regexp.MustCompile(`(?m)^(import |\t)"` + regexp.QuoteMeta(path) + `"`).MatchString(fragment) {
			program += fmt.Sprintf("import %q\n", path)
		}
	}
	program += strings.Join(declaration.FindAllString(fragment, -1), "\n")
	return program + givenToExamples + "\nfunc _() error {\n" + declaration.ReplaceAllString(fragment, "") + "\nreturn nil\n}"
}

// exportData compiles what the examples may import. It returns each package's file, and the module's public packages.
func exportData(t *testing.T) (files map[string]string, public []string) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}",
		"../../crawler/...", "../../fetch/...", "../../frontier/...", "../../robots/...")
	list.Args, list.Stderr = append(list.Args, importedForExamples...), t.Output()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		files[path] = file
		if strings.Contains(path, "/mannerbot/") && !strings.Contains(path, "/internal/") {
			public = append(public, path)
		}
	}
	return files, public
}
