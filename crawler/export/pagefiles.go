package export

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/export/internal/folder"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outage"
)

// pageFiles are a folder with a file for each URL. A new file is written at once. To replace or remove one waits for
// the crawl's end, when it is known whether the site had an outage, unless the crawl's state has judged that already.
type pageFiles struct {
	folder *folder.Folder
	writer writer
	report *Report
	// relink, if set, is the last step for the files that have references. It comes when every file has its name.
	relink func(key string, data []byte) []byte

	comparison *comparison
	old        []oldPage
	pending    []pendingFile
}

// A file is what a format makes of a record.
type file struct {
	extension string
	data      []byte
	digest    digest
	// hasReferences is set if the data has yet to pass relink.
	hasReferences bool
}

// A pendingFile is a change to the folder that waits for the crawl's end. One that is intact has data in the spool.
type pendingFile struct {
	key, extension string
	data           folder.Spooled
	digest         digest
	fate           outage.Fate
	// settled is set if the change is made whatever the comparison finds.
	settled, asset, hasReferences bool
}

func openFolder(format *Format, l layout, purposes purposes, report *Report) (destination, error) {
	opened, err := folder.Open(l.path, format.Name, l.crawl.Private)
	if err != nil {
		return nil, err
	}
	f := &pageFiles{folder: opened, report: report, comparison: newComparison(purposes)}
	for entry := range opened.Entries() {
		if d := oldDigest(entry); d != noPage {
			f.old = append(f.old, oldPage{entry.URL, d, entry.Refused, entry.Unlinked})
		}
	}
	f.writer = format.folder(f, l)
	return f, nil
}

func oldDigest(entry folder.Entry) digest {
	if entry.Sum == "" && hasSuffix(entry.File, ".md", ".html", ".htm", ".xhtml") {
		return digestOf(entry.URL) // An earlier release listed only the name.
	}
	return digest(entry.Page)
}

func (f *pageFiles) write(r crawler.Record) error { return f.writer.Write(r) }
func (f *pageFiles) flush() error                 { return nil }
func (f *pageFiles) abandon()                     { _ = f.folder.Close() }

func (f *pageFiles) pathOf(name string) string { return filepath.Join(f.folder.Path(), name) }

// put is for a record with content.
func (f *pageFiles) put(key string, r *crawler.Record, made file) (err error) {
	if r.Asset || r.Sitemap || r.Method != "" {
		made.digest = noPage
	}
	made.digest = unlessUndrawn(r, made.digest)
	state, likeness := f.folder.State(key), made.digest
	if name := f.folder.Name(key); state != folder.Absent && state != folder.Edited {
		if !isSettled(r) && kindOf(made.extension).isPage() && !kindOf(filepath.Ext(name)).isPage() {
			// A login or a notice stands in the place of a picture or a style sheet.
			f.pending = append(f.pending, pendingFile{key: key, fate: outage.Refused, asset: true})
			return nil
		}
		if made.digest > emptyPage && made.digest != oldDigest(f.folder.Entry(key)) && !isSettled(r) {
			if likeness = likenessBeside(f.pathOf(name), r, made); likeness == emptyPage {
				made.digest = emptyPage
			}
		}
	}
	f.comparison.note(r, likeness)
	change := pendingFile{
		key: key, extension: made.extension, digest: made.digest, fate: outage.Intact,
		settled: isSettled(r) || state == folder.Absent, asset: r.Asset, hasReferences: made.hasReferences,
	}
	if state == folder.Edited {
		return f.unlessEdited(key, f.folder.Obstacle(key))
	}
	if state == folder.Absent || !made.hasReferences && (change.settled || f.folder.Holds(key, made.data)) {
		err := f.folder.Write(key, made.extension, made.data, uint64(made.digest))
		if err != nil || !made.hasReferences {
			return f.unlessEdited(key, err)
		}
	}
	change.data, err = f.folder.Spool(made.data)
	f.pending = append(f.pending, change)
	return err
}

// likenessBeside is the digest by which a changed page is compared, given its older file.
// Pages that one notice has replaced share it, and a login form counts as empty.
func likenessBeside(path string, r *crawler.Record, made file) digest {
	old, _ := os.ReadFile(path) // What cannot be read resembles anything.
	before, now := withoutPolicy(string(old)), string(made.data)
	if made.extension == ".md" {
		_, before, _ = strings.Cut(before, "\n---\n")
		now = r.Text
	}
	isShrunk := outage.IsShrunk(len(before), len(now))
	switch {
	case (isShrunk || !outage.Resembles(before, now)) && !login.IsLoginURL(r.URL) && login.IsLoginForm(r.Body):
		return emptyPage
	case isShrunk:
		return asDigest(outage.Likeness(before, now))
	}
	return made.digest
}

// drop is for a record that gives no file.
func (f *pageFiles) drop(key string, r *crawler.Record) error {
	f.comparison.note(r, noPage)
	fate := outage.FateOf(r)
	if r.HasContent() {
		fate = outage.Lost // It is no longer what the format holds.
	}
	switch {
	case f.folder.Name(key) == "":
	case f.comparison.purposes.areRefusedBy(r), r.Change == crawler.Changed, r.Change == crawler.Gone, fate == outage.Lost && isSettled(r):
		return f.remove(key)
	default:
		f.pending = append(f.pending, pendingFile{key: key, fate: fate, asset: r.Asset})
	}
	return nil
}

// leaveOut is for a record whose content cannot be written. An older file stays.
func (f *pageFiles) leaveOut(key string, r *crawler.Record, why error) error {
	f.comparison.note(r, digest(f.folder.Entry(key).Page))
	return leaveOut(why)
}

func (f *pageFiles) remove(key string) error {
	name := f.folder.Name(key)
	err := f.folder.Remove(key)
	if err == nil {
		f.report.Removed.add(f.pathOf(name), nil)
	}
	return f.unlessEdited(key, err)
}

// unlessEdited reports a file or a folder that is the user's now, which does not end the run.
func (f *pageFiles) unlessEdited(key string, err error) error {
	if errors.Is(err, folder.ErrEdited) {
		f.report.Edited.add(f.pathOf(f.folder.Name(key)), nil)
		return nil
	}
	if link, ok := errors.AsType[*folder.LinkError](err); ok {
		f.report.Unwritable.add(link.Path, nil)
		return nil
	}
	return err
}

func (f *pageFiles) finish(end ending) (loss *Loss, err error) {
	v := f.comparison.judge(end, func(yield func(oldPage)) {
		for _, page := range f.old {
			yield(page)
		}
	})
	if v.outages != nil && !end.acceptLosses {
		loss = &Loss{Path: f.folder.Path(), Outages: v.outages, IsCutShort: end.cutShort}
	}
	writes, err := f.settle(end, loss != nil)
	for _, change := range writes {
		if err == nil {
			err = f.writePending(change)
		}
	}
	if err == nil {
		f.markUnlinked(end)
		err = f.writer.Close()
	}
	return loss, cmp.Or(err, f.folder.Close())
}

// settle removes the files that go, names those that are to be written, and returns the latter.
func (f *pageFiles) settle(end ending, isOutage bool) (writes []pendingFile, err error) {
	keepsPages := isOutage || end.cutShort
	lostAssets := 0
	for _, change := range f.pending {
		keepsPages = keepsPages || !change.asset && f.stays(change, end)
		if change.asset && change.fate == outage.Lost {
			lostAssets++
		}
	}
	// Pages still name these files, and a site does not lose most of them on purpose.
	keepsAssets := keepsPages || !end.acceptLosses && outage.IsMost(lostAssets, len(f.comparison.assets))
	for _, change := range f.pending {
		switch {
		case change.settled:
		case change.asset && (isOutage || keepsAssets && change.fate != outage.Intact):
			// A page that stays may need it.
			continue
		case f.stays(change, end):
			if !end.cutShort && !f.isHarmedByOutage(change, end) {
				f.folder.Mark(change.key, true, false)
				f.report.Stale.add(f.pathOf(f.folder.Name(change.key)), nil)
			}
			continue
		}
		if change.fate == outage.Intact {
			writes = append(writes, change)
			err = f.unlessEdited(change.key, f.folder.Reserve(change.key, change.extension))
		} else {
			err = f.remove(change.key)
		}
		if err != nil {
			return nil, err
		}
	}
	return writes, nil
}

// stays reports whether the older file stays as it is.
func (f *pageFiles) stays(change pendingFile, end ending) bool {
	switch {
	case change.settled:
		return false
	case end.cutShort, change.fate == outage.Unreached, f.isHarmedByOutage(change, end):
		return true
	}
	return !end.acceptLosses && (change.fate == outage.Refused || f.isEmptied(change))
}

func (f *pageFiles) isEmptied(change pendingFile) bool {
	return change.digest == emptyPage && oldDigest(f.folder.Entry(change.key)) > emptyPage
}

func (f *pageFiles) isHarmedByOutage(change pendingFile, end ending) bool {
	h := f.comparison.host(change.key)
	if !h.isOutage || end.acceptLosses {
		return false
	}
	// A seed or a brief page that has changed may be all that the crawl saw of a maintenance page.
	now, _ := f.comparison.find(change.key)
	return change.fate != outage.Intact || now.seed || now.isBrief || f.isEmptied(change) || h.tally.IsShared(uint64(now.digest))
}

func (f *pageFiles) writePending(change pendingFile) error {
	data, err := f.folder.Unspool(change.data)
	if err != nil {
		return err
	}
	if change.hasReferences {
		data = f.relink(change.key, data)
	}
	return f.unlessEdited(change.key, f.folder.Write(change.key, change.extension, data, uint64(change.digest)))
}

// markUnlinked notes the pages that a whole crawl did not reach on an ordinary night. Their files stay.
func (f *pageFiles) markUnlinked(end ending) {
	if end.cutShort || end.limit != "" || end.isSelection {
		return
	}
	for _, page := range f.old {
		h := f.comparison.host(page.url)
		if _, visited := f.comparison.find(page.url); !visited && (h.pages > 0 || h.seedMoved) && (!h.isOutage || end.acceptLosses) {
			f.folder.Mark(page.url, page.refused, true)
		}
	}
}
