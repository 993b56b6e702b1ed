package export

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// frontMatter heads a page's file. It holds no time of ours, so that the file changes only when the page does.
type frontMatter struct {
	URL         string `yaml:"url"`
	Title       string `yaml:"title,omitempty"`
	Description string `yaml:"description,omitempty"`
	Author      string `yaml:"author,omitempty"`
	Published   string `yaml:"published,omitempty"`
	Lang        string `yaml:"lang,omitempty"`
	Canonical   string `yaml:"canonical,omitempty"`
	Hash        string `yaml:"hash"`
	Generator   string `yaml:"generator"`
}

func newMarkdownFolder(files *pageFiles, _ layout) writer {
	// posts counts the records of each URL that were no GET: they differ by a body that the record does not hold.
	posts := map[string]int{}
	return writerFunc(func(r crawler.Record) error {
		key := r.URL
		if r.Method != "" {
			posts[r.URL]++
			key = fmt.Sprintf("%s %s %d", r.URL, r.Method, posts[r.URL])
		}
		if !extract.IsDocument(&r) {
			return files.drop(key, &r)
		}
		if r.TextError != "" {
			return files.leaveOut(key, &r, errors.New(r.TextError))
		}
		head, err := yaml.Marshal(frontMatter{
			URL: r.URL, Title: plain.Printable(r.Title), Description: plain.Printable(r.Description), Lang: plain.Printable(r.Lang),
			Author: plain.Printable(r.Author), Published: r.Published, Canonical: r.Canonical, Hash: r.Hash, Generator: "mannerbot",
		})
		if err != nil {
			return files.leaveOut(key, &r, err)
		}
		data := fmt.Appendf(nil, "---\n%s---\n\n%s\n", head, plain.Printable(r.Text))
		return files.put(key, &r, file{extension: ".md", data: data, digest: textDigest(r.Text)})
	})
}
