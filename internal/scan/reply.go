package scan

import (
	"cmp"
	"net/http"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// Tags returns the meta tags in the form in which package robots judges them.
func (d *Document) Tags() (tags []robots.Tag) {
	for _, meta := range d.Metas {
		tags = append(tags, robots.Tag{Name: meta.Name, Content: meta.Content})
	}
	return tags
}

// BaseURL returns what the links of the page at a URL are resolved against.
func (d *Document) BaseURL(page weburl.URL, charset encoding.Encoding) weburl.URL {
	if d.Base == "" {
		return page
	}
	declared, _ := page.Resolve(d.Base, charset) // One that is no web URL is ignored.
	return cmp.Or(declared, page)
}

// A Reply is what a reply of any media type holds for a crawler.
type Reply struct {
	MediaType string
	// Tags are those of the headers, and then those of the page.
	Tags []robots.Tag
	// Text and Charset are from [Page]. They and Document are nil unless the reply is HTML.
	Text     []byte
	Charset  encoding.Encoding
	Document *Document
}

// ReadReply scans a reply, with its resources.
func ReadReply(header http.Header, body []byte) Reply {
	reply := Reply{MediaType: MediaType(header, body), Tags: robots.HeaderTags(header)}
	if IsHTML(reply.MediaType) {
		reply.Text, reply.Charset = Page(header, body)
		reply.Document = &Document{WantResources: true}
		reply.Document.Read(reply.Text)
		reply.Tags = append(reply.Tags, reply.Document.Tags()...)
	}
	return reply
}
