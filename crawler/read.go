package crawler

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/robots"
)

// maxTitle is the length in bytes at which a title is cut.
const maxTitle = 1 << 10

// read takes in a 2xx reply: first what it permits, then its links and its content.
func (v *visit) read(ctx context.Context, reply reply, space *workspace) error {
	v.record.Outcome, v.record.ContentType, v.record.Bytes = Fetched, mediaType(reply), len(reply.body)
	v.facts.ETag, v.facts.Modified = reply.header.Get("Etag"), reply.header.Get("Last-Modified")
	v.facts.Digest, v.facts.Tags = xxhash.Sum64(reply.body), robots.HeaderTags(reply.header)
	v.obey()

	isSitemap, err := v.readSitemap(ctx, reply.body)
	if err == nil && !isSitemap && isHTML(v.record.ContentType) {
		err = v.readHTML(ctx, reply, space)
	}
	if err != nil {
		return err
	}
	if v.record.Outcome == Fetched && !v.record.Withheld {
		if err := v.deliver(ctx, reply); err != nil {
			return err
		}
	}
	return v.finish(ctx)
}

func mediaType(reply reply) string {
	label := reply.header.Get("Content-Type")
	if label == "" {
		label = http.DetectContentType(reply.body)
	}
	label, _, _ = strings.Cut(label, ";")
	return strings.ToLower(strings.TrimSpace(label))
}

// obey applies the tags that have been read so far.
func (v *visit) obey() {
	r := &v.record
	directives := v.agent.Agent.Directives(v.facts.Tags)
	r.NoIndex, r.NoFollow, r.Usage = directives.NoIndex, directives.NoFollow, v.rules.Usage(v.url.Path(), v.facts.Tags)
	switch purpose := robots.Purpose(v.run.job.Purpose); {
	case r.NoIndex:
		r.Withheld, r.Reason = true, "the page says noindex"
	case r.Usage.Refuses(purpose):
		r.Withheld, r.Reason = true, "the site refuses the use of this page for "+string(purpose)
	default:
		if r.Withheld, r.Reason = false, ""; v.facts.Misnamed {
			r.Reason = "it is named as a sitemap, but is a web page"
		}
		return
	}
	r.Title, r.Fields, r.Header, r.Body = "", nil, nil, nil
}

func (v *visit) readHTML(ctx context.Context, reply reply, space *workspace) error {
	text, charset := scan.UTF8(reply.body, reply.header.Get("Content-Type"))
	document := &space.document
	document.WantResources, document.XHTML = v.run.job.Inspect, v.record.ContentType == xhtml
	document.Read(text)
	v.record.Title = document.Title
	if len(document.Title) > maxTitle {
		v.record.Title = strings.ToValidUTF8(document.Title[:maxTitle], "") + "…"
	}
	for _, meta := range document.Metas {
		if v.run.tagNames[meta.Name] {
			v.facts.Tags = append(v.facts.Tags, robots.Tag{Name: meta.Name, Content: meta.Content})
		}
	}
	v.obey()
	if document.Base != "" {
		if base, err := v.url.Resolve(document.Base, charset); err == nil {
			v.base = base
		}
	}
	if err := v.readLinks(ctx, space, charset); err != nil {
		return err
	}
	return v.inspectPage(ctx, document, text, charset)
}

// tagNames returns the names of the meta tags that speak to these agents or to a known one.
func tagNames(own []*ticket.Identity) map[string]bool {
	names, agents := map[string]bool{"tdm-reservation": true}, robots.Agents()
	for _, identity := range own {
		agents = append(agents, identity.Agent)
	}
	for _, agent := range agents {
		for _, name := range agent.Polite().MetaNames {
			names[name] = true
		}
	}
	return names
}

// deliver hands the content to those who asked for it. They get a copy, because the reply's buffer is used again.
func (v *visit) deliver(ctx context.Context, reply reply) error {
	wanted := v.run.OnPage != nil && !v.isSitemap()
	if !wanted && !v.run.job.KeepBodies {
		return nil
	}
	body := bytes.Clone(reply.body)
	if v.run.job.KeepBodies {
		v.record.Header, v.record.Body = reply.header, body
	}
	if !wanted {
		return nil
	}
	v.describe()
	page := &Page{Record: v.record, visit: v}
	page.Header, page.Body = reply.header, body
	err := v.run.OnPage(ctx, page)
	if v.record.Fields = page.Fields; errors.Is(err, ErrStop) {
		v.run.stop(stopCause(StoppedByCaller))
		return nil
	}
	return err
}
