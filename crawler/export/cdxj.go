package export

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An indexEntry ends a line of CDXJ, whose numbers are strings by custom.
type indexEntry struct {
	URL      string `json:"url"`
	Mime     string `json:"mime,omitempty"`
	Status   int    `json:"status,string"`
	Digest   string `json:"digest"`
	Length   int64  `json:"length,string"`
	Offset   int64  `json:"offset,string"`
	Filename string `json:"filename"`
	// Method keeps a reader from taking the reply to a form for the page at that URL.
	Method string `json:"method,omitempty"`
}

func indexLine(c *capture) string {
	return sortKey(weburl.URL(c.url)) + " " + c.time.Format("20060102150405") + " " + jsonLine(indexEntry{
		URL: c.url, Mime: c.mediaType, Status: c.status, Digest: c.digest, Length: c.length, Offset: c.offset, Filename: warcName,
		Method: c.method,
	})
}

var www = regexp.MustCompile(`^www\d*\.`)

// sortKey returns the form, called SURT, in which replay tools look a URL up: "com,example)/a?b=1&c=2".
func sortKey(url weburl.URL) string {
	host := url.Host()
	port := url.Origin()[strings.Index(url.Origin(), "://")+len("://")+len(host):]
	labels := strings.Split(www.ReplaceAllString(host, ""), ".")
	slices.Reverse(labels)
	path, query, _ := strings.Cut(strings.ToLower(url.Path()), "?")
	if query != "" {
		path += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return strings.Join(labels, ",") + port + ")" + path
}
