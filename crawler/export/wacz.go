package export

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"path"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/version"
)

// WACZ is the replies as WACZ 1.1.1, which a browser can replay.
var WACZ = &Format{
	Name: "wacz", Extensions: []string{".wacz"}, needs: needs{bodies: true}, whole: true, stream: newWACZ,
	readPages: readWACZ, digest: archiveDigest,
}

const warcName, indexName = "data.warc.gz", "indexes/index.cdxj"

// A waczWriter streams the WARC into a zip file, and adds the rest at the end. It keeps a few short lines for each URL.
type waczWriter struct {
	zip      *zip.Writer
	warc     *warcWriter
	index    []string
	pages    []string
	manifest manifest
	// parts are the files so far. Only the last is open.
	parts []*part
}

// A manifest is datapackage.json.
type manifest struct {
	Profile      string     `json:"profile"`
	Version      string     `json:"wacz_version"`
	Software     string     `json:"software"`
	Created      time.Time  `json:"created"`
	Title        string     `json:"title,omitempty"`
	MainPageURL  string     `json:"mainPageUrl,omitempty"`
	MainPageDate time.Time  `json:"mainPageDate,omitzero"`
	Resources    []resource `json:"resources"`
}

type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

// A listedPage is a line of pages.jsonl.
type listedPage struct {
	ID    string    `json:"id"`
	URL   string    `json:"url"`
	Time  time.Time `json:"ts"`
	Title string    `json:"title,omitempty"`
}

// A part is one file in the zip file.
type part struct {
	counter
	path string
	hash hash.Hash
}

func (p *part) resource() resource {
	return resource{Name: path.Base(p.path), Path: p.path, Hash: fmt.Sprintf("sha256:%x", p.hash.Sum(nil)), Bytes: p.written}
}

func newWACZ(w io.Writer, l layout) (writer, error) {
	f := &waczWriter{
		zip:   zip.NewWriter(w),
		pages: []string{`{"format":"json-pages-1.0","id":"pages","title":"All Pages"}` + "\n"},
		manifest: manifest{
			Profile: "data-package", Version: "1.1.1", Software: "mannerbot/" + version.String(),
			Created: time.Now().UTC().Truncate(time.Second),
		},
	}
	// A reader seeks in the WARC, so the zip file must not compress it.
	warc, err := f.create("archive/"+warcName, zip.Store)
	if err != nil {
		return nil, err
	}
	f.warc, err = newWARC(warc, l, true)
	return f, err
}

func (f *waczWriter) create(name string, method uint16) (*part, error) {
	w, err := f.zip.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: f.manifest.Created})
	if err != nil {
		return nil, err
	}
	p := &part{path: name, hash: sha256.New()}
	p.w = io.MultiWriter(w, p.hash)
	f.parts = append(f.parts, p)
	return p, nil
}

func (f *waczWriter) Write(r crawler.Record) error {
	c, err := f.warc.add(&r)
	if c == nil || err != nil {
		return err
	}
	f.index = append(f.index, indexLine(c))
	if !isPage(&r) || r.Asset || r.Method != "" {
		return nil
	}
	entry := listedPage{ID: fmt.Sprint(len(f.pages)), URL: r.URL, Time: c.time.Truncate(time.Second), Title: r.Title}
	f.pages = append(f.pages, jsonLine(entry))
	if f.manifest.MainPageURL == "" {
		f.manifest.Title, f.manifest.MainPageURL, f.manifest.MainPageDate = entry.Title, entry.URL, entry.Time
	}
	return nil
}

func (f *waczWriter) Close() error {
	if err := f.warc.addSpellings(func(c *capture) { f.index = append(f.index, indexLine(c)) }); err != nil {
		return err
	}
	slices.Sort(f.index)
	if err := f.addText(indexName, f.index...); err != nil {
		return err
	}
	if err := f.addText("pages/pages.jsonl", f.pages...); err != nil {
		return err
	}
	for _, p := range f.parts {
		f.manifest.Resources = append(f.manifest.Resources, p.resource())
	}
	if err := f.addText("datapackage.json", jsonLine(f.manifest)); err != nil {
		return err
	}
	written := f.parts[len(f.parts)-1].resource()
	if err := f.addText("datapackage-digest.json", jsonLine(map[string]string{"path": written.Path, "hash": written.Hash})); err != nil {
		return err
	}
	return f.zip.Close()
}

func (f *waczWriter) addText(name string, lines ...string) error {
	p, err := f.create(name, zip.Deflate)
	if err != nil {
		return err
	}
	for _, line := range lines {
		if _, err := io.WriteString(p, line); err != nil {
			return err
		}
	}
	return nil
}
