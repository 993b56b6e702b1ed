package crawler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/scan"
)

const (
	defaultDownloads = "downloads"
	// headBytes is how much of a download is kept in memory, to see its type and its meta tags.
	headBytes = 64 << 10
)

// A download is a reply on its way to the disk. It has a name of its own until it is whole and may be used.
type download struct {
	folder     *os.Root
	name, part string
	file       *os.File
	digest     *xxhash.Digest
	size       int
	head       []byte
	// err is the disk's.
	err error
}

func asDownload(r *reader, v *visit) (gate.BodyPolicy, error) {
	name, folder := filepath.Clean(v.task.Request.SaveAs), cmp.Or(r.downloads, defaultDownloads)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return gate.BodyPolicy{}, fmt.Errorf("cannot make the folder for downloads: %w", err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return gate.BodyPolicy{}, fmt.Errorf("cannot open the folder for downloads: %w", err)
	}
	// The same request has the same part, so a later try replaces what a crash left.
	part := filepath.Join(filepath.Dir(name), fmt.Sprintf(".%x.part", xxhash.Sum64String(v.entry.Key)))
	v.download = &download{folder: root, name: name, part: part, digest: xxhash.New()}
	extension := strings.ToLower(filepath.Ext(name))
	return gate.BodyPolicy{Limit: r.maxDownloadBytes, Sink: v.download, IsGzipFile: extension == ".gz" || extension == ".tgz"}, nil
}

func (d *download) Write(p []byte) (n int, err error) {
	if d.file == nil {
		d.err = d.folder.MkdirAll(filepath.Dir(d.part), 0o777)
	}
	if d.file == nil && d.err == nil {
		d.file, d.err = d.folder.Create(d.part)
	}
	if d.err == nil {
		n, d.err = d.file.Write(p)
	}
	_, _ = d.digest.Write(p) // It never fails.
	d.size += n
	d.head = append(d.head, p[:min(len(p), headBytes-len(d.head))]...)
	if d.err != nil {
		return n, fmt.Errorf("the file cannot be saved: %w", d.err)
	}
	return n, nil
}

func (d *download) hasFailed() bool { return d != nil && d.err != nil }

// keep gives the file its name.
func (d *download) keep() error {
	// An empty reply has made no file yet.
	if _, err := d.Write(nil); err != nil {
		return d.err
	}
	// The record that names the file may reach the disk at once.
	if err := cmp.Or(d.file.Sync(), d.file.Close()); err != nil {
		return err
	}
	return d.folder.Rename(d.part, d.name)
}

// discard removes the part, if it is still there. The download may be nil.
func (d *download) discard() {
	if d == nil {
		return
	}
	if d.file != nil {
		_ = d.file.Close()
		_ = d.folder.Remove(d.part)
	}
	_ = d.folder.Close()
}

// readDownload keeps the file, unless its headers or meta tags withhold it.
func (r *reader) readDownload(_ context.Context, v *visit) error {
	v.Record.Bytes, v.Facts.Digest = v.download.size, v.download.digest.Sum64()
	v.Record.ContentType = scan.MediaType(v.reply.Header, v.download.head)
	if scan.IsHTML(v.Record.ContentType) {
		r.readHTML(v, v.download.head)
		// Nothing may take the start for the whole page.
		v.html = nil
	}
	// A 304 would not notice that the file has been removed.
	v.Facts.ETag, v.Facts.Modified = "", ""
	r.accept(v)
	if v.Record.Withheld {
		return nil
	}
	if last := v.earlier; last != nil && last.Record.File != "" && !r.acceptsLosses && isNotice(&v.Record, &last.Record) {
		v.failForNow("the file has become empty or a web page, and so is not replaced")
		return nil
	}
	if err := v.download.keep(); err != nil {
		v.failForNow("the file cannot be saved: " + err.Error())
		return nil //nolint:nilerr // It is the URL's outcome.
	}
	v.Record.File = filepath.Join(v.download.folder.Name(), v.download.name)
	return nil
}

// isNotice reports whether a reply is surely not a new version of a file.
func isNotice(now, last *Record) bool {
	return now.Bytes == 0 && last.Bytes > 0 || scan.IsHTML(now.ContentType) && !scan.IsHTML(last.ContentType)
}
