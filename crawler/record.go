package crawler

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/textproto"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// An Outcome is what became of a URL.
type Outcome string

const (
	// Fetched is a 2xx reply.
	Fetched Outcome = "fetched"
	// Redirect is a reply that leads elsewhere. Its target has a record of its own if it is in scope.
	Redirect Outcome = "redirect"
	// Blocked is a URL that robots.txt forbids. It was not requested.
	Blocked Outcome = "blocked"
	// Skipped is a URL beyond one of the crawler's own limits.
	Skipped Outcome = "skipped"
	// Failed is an error status, or no usable reply.
	Failed Outcome = "failed"
)

// A Change is how a URL differs from the crawl that a refresh revisits.
type Change string

// The changes. Gone is a URL that now answers 404 or 410.
const (
	New       Change = "new"
	Changed   Change = "changed"
	Unchanged Change = "unchanged"
	Gone      Change = "gone"
)

// A Record says what became of one URL. Its text comes from the site, and may hold anything.
type Record struct {
	URL     string  `json:"url"`
	Outcome Outcome `json:"outcome"`
	// Depth counts the links from a seed; a redirect adds none.
	Depth int `json:"depth"`
	// From is where the URL was first found. It is empty for a seed.
	From string `json:"from"`
	// Agent made the request or was blocked. It is set only if the crawl has several.
	Agent string `json:"agent,omitempty"`

	Status      int    `json:"status,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	// Bytes is the size of the body after decompression.
	Bytes int    `json:"bytes,omitempty"`
	Title string `json:"title,omitempty"`
	// Sitemap is set if the URL was named or read as one.
	Sitemap  bool   `json:"sitemap,omitempty"`
	Location string `json:"location,omitempty"`

	NoIndex  bool `json:"noindex,omitempty"`
	NoFollow bool `json:"nofollow,omitempty"`
	// Usage is what the site says about uses of the page.
	Usage robots.Usage `json:"usage,omitempty"`
	// Withheld is set if the page says noindex or refuses the crawl's purpose. Its title and content then reach no one.
	Withheld bool `json:"withheld,omitempty"`

	// Rule and Line are the rule of robots.txt that decided, if one did.
	Rule string `json:"rule,omitempty"`
	Line int    `json:"line,omitempty"`
	// Reason explains any outcome but a plain fetch or a redirect that was followed.
	Reason string `json:"reason,omitempty"`
	// Change is set once a crawl has been refreshed.
	Change Change `json:"change,omitempty"`
	// Fields are what [Page.Set] added.
	Fields map[string]any `json:"fields,omitempty"`

	// Time is when the request was made, and Seconds how long it took.
	Time    time.Time `json:"time,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`

	// Header and Body are the reply, decompressed. Outside OnPage they are set only if the crawl keeps bodies.
	Header http.Header `json:"-"`
	Body   []byte      `json:"-"`
}

// Records yields the records of a stored crawl, one for each URL, in the order in which the URLs were found.
// With bodies, they have the replies that the crawl kept.
func Records(ctx context.Context, store frontier.Store, bodies bool) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for raw, err := range store.Records(ctx, frontier.Filter{Bodies: bodies}) {
			var record Record
			if err == nil {
				if raw.Data == nil {
					continue
				}
				record, err = decodeRecord(raw)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// encodeReply stores a reply as HTTP writes it, less the status line.
func encodeReply(header http.Header, body []byte) []byte {
	if header == nil {
		return nil
	}
	var reply bytes.Buffer
	_ = header.Write(&reply) // A buffer takes everything.
	reply.WriteString("\r\n")
	return append(reply.Bytes(), body...)
}

func decodeRecord(raw frontier.Record) (record Record, err error) {
	if err := stored.Decode(raw.Data, &record); err != nil || raw.Body == nil {
		return record, err
	}
	source := bytes.NewReader(raw.Body)
	reader := bufio.NewReader(source)
	header, err := textproto.NewReader(reader).ReadMIMEHeader()
	if err != nil {
		return record, fmt.Errorf("the state is damaged: the reply of %s: %w", record.URL, err)
	}
	record.Header, record.Body = http.Header(header), raw.Body[len(raw.Body)-source.Len()-reader.Buffered():]
	return record, nil
}
