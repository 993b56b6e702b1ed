// Package source reads the robots.txt that a user names: a file, or a site's live one.
package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// maxSize is how much of a local file is read. Crawlers stop far sooner, but a linter says what they miss.
const maxSize = 32 << 20

// A File is a robots.txt and where it came from.
type File struct {
	// Name is the file's name or URL, for messages.
	Name string
	Body []byte
	// Reply is nil unless the file is a site's live one.
	Reply *robots.Copy
}

// Load reads the file of that name or, if there is none and the name is that of a site, fetches the site's.
func Load(ctx context.Context, gate *fetch.Gate, name string) (File, error) {
	if isSite(name) {
		return Fetch(ctx, gate, name)
	}
	return ReadFile(name)
}

// isSite tells "example.com" from a file, and from a mistyped "robots.text", which should not cause a request.
func isSite(name string) bool {
	if strings.Contains(name, "://") {
		return true
	}
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	host, _, _ := strings.Cut(strings.ToLower(name), "/")
	if _, port, err := net.SplitHostPort(host); err == nil {
		return port != "" && strings.Trim(port, "0123456789") == ""
	}
	dot := strings.LastIndexByte(host, '.')
	_, listed := publicsuffix.PublicSuffix(host[dot+1:])
	return dot > 0 && listed || net.ParseIP(host) != nil
}

// Fetch returns the robots.txt of a site, which any URL on it can name. One that stays out of reach is [fetch.ErrNoRules].
func Fetch(ctx context.Context, gate *fetch.Gate, site string) (File, error) {
	url, err := weburl.Typed(site)
	if err != nil {
		return File{}, err
	}
	reply, err := gate.Robots(ctx, string(url))
	if err != nil {
		return File{}, err
	}
	return File{Name: url.Origin() + "/robots.txt", Body: reply.Body, Reply: reply}, nil
}

// ReadFile reads a local file of up to 32 MiB.
func ReadFile(name string) (File, error) {
	file, err := os.Open(name)
	if err != nil {
		return File{}, fmt.Errorf("cannot read the robots.txt: %w", err)
	}
	defer file.Close()
	return Read(name, file)
}

// Read is like [ReadFile] for a stream.
func Read(name string, r io.Reader) (File, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	switch {
	case err != nil:
		return File{}, fmt.Errorf("cannot read the robots.txt: %w", err)
	case len(body) > maxSize:
		return File{}, fmt.Errorf("%s is over 32 MiB, and crawlers read 500 KiB of a robots.txt: give the right file", name)
	}
	return File{Name: name, Body: body}, nil
}

// Remark returns a sentence that says why the file has no rules, where that may surprise, or else "".
func (f File) Remark() string {
	switch {
	case f.Reply != nil && f.Reply.Status/100 != 2:
		return fmt.Sprintf("%s answers %d, which counts as a file with no rules.", f.Name, f.Reply.Status)
	case f.Reply == nil && len(bytes.TrimSpace(f.Body)) == 0:
		// A failed download or export leaves a file so.
		return f.Name + " is empty, so every bot may fetch everything."
	case robotstxt.IsHTML(f.Body):
		return f.Name + " is an HTML page, not plain text."
	}
	return ""
}

// Validate returns [lint.ErrNotRobotsTxt] for a local file that is no robots.txt.
// What a site serves counts, whatever it is, since crawlers read it.
func (f File) Validate() error {
	if f.Reply == nil && !lint.IsRobotsTxt(f.Body) {
		return fmt.Errorf("%s is %w", f.Name, lint.ErrNotRobotsTxt)
	}
	return nil
}

// Lint returns the findings of the file, of how it was served, and of some expectations.
func (f File) Lint(want []lint.Expectation) ([]lint.Finding, error) {
	unmet, err := lint.Expect(f.Body, want)
	if err != nil {
		return nil, err
	}
	var served []lint.Finding
	if f.Reply != nil {
		served = lint.CheckReply(f.Name, f.Reply)
	}
	findings := slices.Concat(served, lint.Check(f.Name, f.Body), unmet)
	if !slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Level != lint.Note }) {
		err = f.Validate() // Notes alone would pass the wrong file.
	}
	return findings, err
}

// Fixed returns the file with its plain mistakes mended.
func (f File) Fixed() (File, error) {
	if f.Reply != nil && len(f.Body) > robots.MaxSize {
		return File{}, fmt.Errorf("only the first 500 KiB of %s were read, so the mended file would lack the rest: "+
			"download it and name the file", f.Name)
	}
	f.Body = lint.FixFor(f.Name, f.Body)
	return f, nil
}

// WritePolicy is [lint.WritePolicy] for a file whose result will take its place. So it refuses a site that may be hiding its rules.
func (f File) WritePolicy(wishes []lint.Wish) (lint.Policy, error) {
	if f.Reply != nil {
		if status := f.Reply.Status; status/100 != 2 && !httpstatus.IsGone(status) {
			return lint.Policy{}, fmt.Errorf("%s answers %d, so the site may have rules that a new file would lose: "+
				"give the file itself", f.Name, status)
		}
		if robotstxt.IsHTML(f.Body) {
			return lint.Policy{}, fmt.Errorf("%s is a web page, which may be a firewall's: give the file itself, "+
				"or none if the site has no robots.txt", f.Name)
		}
	}
	return lint.WritePolicy(f.Body, wishes)
}

// Diff is [lint.Diff] for files that pass [File.Validate].
func Diff(before, after File) (lint.Difference, error) {
	if err := cmp.Or(before.Validate(), after.Validate()); err != nil {
		return lint.Difference{}, err
	}
	return lint.Diff(before.Body, after.Body)
}
