package export

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base32"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"net/textproto"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/scan"
)

// This file has each format's readPages and digest. What cannot be read of an older file holds no page to lose.

// fromFile makes a readPages of a function that reads a stream.
func fromFile(read func(io.Reader, func(string, digest))) func(string, func(string, digest)) {
	return func(path string, yield func(string, digest)) {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			read(file, yield)
		}
	}
}

// lines yields a text's lines without their ends, however long they are.
func lines(r io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		scanner := bufio.NewScanner(r)
		scanner.Buffer(nil, 1<<30)
		for scanner.Scan() && yield(strings.TrimPrefix(scanner.Text(), bom)) { //nolint:revive // The condition does it all.
		}
	}
}

// recordDigest goes by the text, or else by what little a record says of a body.
func recordDigest(r *crawler.Record) digest {
	switch {
	case !r.HasContent() || r.Asset || r.Sitemap || r.Method != "":
		return noPage
	case r.Bytes == 0:
		return emptyPage
	case r.Hash != "":
		return digestOf(r.Hash).withSize(len(r.Text))
	}
	return digestOf(r.Title + strconv.Itoa(r.Bytes)).withSize(r.Bytes)
}

func yieldRecord(r *crawler.Record, yield func(string, digest)) {
	if d := recordDigest(r); d != noPage {
		yield(r.URL, d)
	}
}

func readJSONL(r io.Reader, yield func(string, digest)) {
	for line := range lines(r) {
		var record crawler.Record
		if json.Unmarshal([]byte(line), &record) == nil {
			yieldRecord(&record, yield)
		}
	}
}

func readCSV(r io.Reader, yield func(string, digest)) {
	table := csv.NewReader(r)
	heading, err := table.Read()
	if err != nil {
		return
	}
	heading[0] = strings.TrimPrefix(heading[0], bom)
	for row, err := table.Read(); err == nil; row, err = table.Read() {
		cell := func(name string) string {
			if i := slices.Index(heading, name); i >= 0 {
				return row[i]
			}
			return ""
		}
		record := crawler.Record{
			URL: cell("url"), Outcome: crawler.Outcome(cell("outcome")), Change: crawler.Change(cell("change")),
			Method: cell("method"), Title: cell("title"), Hash: cell("hash"), Text: cell("text"),
			Withheld: cell("withheld") != "", Asset: cell("asset") != "", Sitemap: cell("sitemap") != "",
		}
		record.Bytes, _ = strconv.Atoi(cell("bytes"))
		record.Captured, _ = time.Parse(time.RFC3339, cell("captured"))
		yieldRecord(&record, yield)
	}
}

// titleDigest is for a format that says no more of a page than its title.
func titleDigest(r *crawler.Record) digest {
	if !isPage(r) || r.Title == "" || r.Reason != "" && !isKept(r) {
		return noPage
	}
	return digestOf(plain.Text(r.Title))
}

var fetchedLine = regexp.MustCompile(`^(?:\w+ +)?fetched +(\S+)  ([^(].*?)(?:  \S+=.*)?$`)

func readText(r io.Reader, yield func(string, digest)) {
	for line := range lines(r) {
		if parts := fetchedLine.FindStringSubmatch(line); parts != nil {
			yield(parts[1], digestOf(parts[2]))
		}
	}
}

func textDigest(text string) digest {
	if text = strings.TrimSpace(plain.Printable(text)); text == "" {
		return emptyPage
	}
	return digestOf(text).withSize(len(text))
}

func markdownDigest(r *crawler.Record) digest {
	if !extract.IsDocument(r) {
		return noPage
	}
	return textDigest(r.Text)
}

// readMarkdown knows a page by its start: a rule or the file's own start, a title, and a URL.
func readMarkdown(r io.Reader, yield func(string, digest)) {
	const startLines = 4
	url, text := "", []string{"---", ""}
	for line := range lines(r) {
		start := text[max(len(text)-startLines, 0):]
		if len(start) < startLines || start[0] != "---" || !strings.HasPrefix(start[2], "# ") || !strings.HasPrefix(line, "<http") {
			text = append(text, line)
			continue
		}
		if url != "" {
			yield(url, textDigest(strings.Join(text[:len(text)-startLines], "\n")))
		}
		url, text = strings.Trim(line, "<>"), text[:0]
	}
	if url != "" {
		yield(url, textDigest(strings.Join(text, "\n")))
	}
}

func payloadSum(body []byte) string {
	sum := sha1.Sum(body)
	return "sha1:" + base32.StdEncoding.EncodeToString(sum[:])
}

var emptyPayload = payloadSum(nil)

func payloadDigest(sum string) digest {
	if strings.EqualFold(sum, emptyPayload) {
		return emptyPage
	}
	return digestOf(strings.ToUpper(sum))
}

func archiveDigest(r *crawler.Record) digest {
	if !isPage(r) || r.Header == nil {
		return noPage
	}
	return payloadDigest(payloadSum(r.Body)).withSize(len(r.Body))
}

// readWARC does without the WARC library, which would copy each body to check its digest.
func readWARC(r io.Reader, yield func(string, digest)) {
	file := bufio.NewReader(r)
	if start, _ := file.Peek(len(gzipMagic)); string(start) == gzipMagic {
		unpacked, err := gzip.NewReader(file)
		if err != nil {
			return
		}
		file = bufio.NewReader(unpacked)
	}
	// A response is held until the request after it has had the chance to say that it answers a form.
	url, held := "", noPage
	release := func() {
		if held != noPage {
			yield(url, held)
		}
	}
	defer release()
	records := textproto.NewReader(file)
	for line, err := records.ReadLine(); err == nil && (line == "" || strings.HasPrefix(line, "WARC/")); line, err = records.ReadLine() {
		if line == "" {
			continue
		}
		header, _ := records.ReadMIMEHeader()
		length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		block := io.LimitReader(file, length)
		switch target := header.Get("WARC-Target-URI"); header.Get("WARC-Type") {
		case "response":
			release()
			url, held = target, responseDigest(header, block)
		case "request":
			if request, err := http.ReadRequest(bufio.NewReader(block)); err == nil && target == url && request.Method != http.MethodGet {
				held = noPage
			}
		}
		_, _ = io.Copy(io.Discard, block) // The next read meets any fault again.
	}
}

const gzipMagic = "\x1f\x8b"

func responseDigest(header textproto.MIMEHeader, block io.Reader) digest {
	response, err := http.ReadResponse(bufio.NewReader(block), nil)
	if err != nil {
		return noPage
	}
	defer response.Body.Close()
	mediaType, _, _ := strings.Cut(strings.ToLower(response.Header.Get("Content-Type")), ";")
	switch {
	case response.StatusCode/100 != 2:
		return noPage
	case !scan.IsHTML(strings.TrimSpace(mediaType)):
		return assetFile
	}
	size, _ := io.Copy(io.Discard, response.Body)
	return payloadDigest(header.Get("WARC-Payload-Digest")).withSize(int(size))
}

func readWACZ(path string, yield func(string, digest)) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return
	}
	defer archive.Close()
	if warc, err := archive.Open("archive/" + warcName); err == nil {
		readWARC(warc, yield)
	}
}
