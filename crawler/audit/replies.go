package audit

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/stored"
)

func (a *auditor) listReplies() {
	for _, o := range a.origins {
		if !o.audited || a.isBelowRoot() {
			continue
		}
		first := len(a.result.Replies)
		for i, note := range o.notes {
			if note.Copy == nil && note.Fault == "" {
				continue // This agent never asked.
			}
			reply := Reply{URL: o.name + "/robots.txt", File: -1}
			reply.Account, reply.Plain = account(reply.URL, note)
			if f := o.served[i]; f != nil {
				reply.Status, reply.File = f.Status, f.index
			}
			known := slices.IndexFunc(a.result.Replies[first:],
				func(r Reply) bool { return r.Account == reply.Account && r.File == reply.File })
			if known < 0 {
				known, a.result.Replies = len(a.result.Replies)-first, append(a.result.Replies, reply)
			}
			shared := &a.result.Replies[first+known]
			shared.Agents = append(shared.Agents, a.settings.Agents[i])
		}
	}
}

// account says how a request for robots.txt ended, and whether that was the usual way.
func account(url string, note *stored.Robots) (text string, isPlain bool) {
	got := note.Copy
	if got == nil {
		return accountOfFailure(url, note), false
	}
	subject := url
	if got.Redirects != nil {
		subject = fmt.Sprintf("%s takes %s to %s, which", url, plain.Counted(len(got.Redirects), "redirect"), got.Redirects[len(got.Redirects)-1])
	}
	answers := subject + " answers " + statusText(got.Status)
	switch {
	case got.Status/100 == 3:
		text = url + " redirects in a loop, without end or to nowhere. Crawlers find no rules, and take everything to be open."
	case httpstatus.IsRefusal(got.Status):
		text = answers + ", which hides its rules. By the standard everything is then open, but some crawlers stay away."
	case httpstatus.IsGone(got.Status):
		text = answers + ". The site has no robots.txt, and needs none if everything may be crawled."
	case got.Status/100 != 2:
		text = answers + ". Crawlers find no rules, and take everything to be open."
	case robotstxt.IsHTML(got.Body):
		text = answers + " with a web page in place of rules."
	default:
		text, isPlain = answers+".", got.Redirects == nil
	}
	if note.Failures > 0 {
		return fmt.Sprintf("%s That is an earlier answer, since the latest request failed: %s.", text, note.Fault), false
	}
	return text, isPlain
}

func accountOfFailure(url string, note *stored.Robots) string {
	return fmt.Sprintf("%s cannot be read: %s. Until it can, most crawlers stay off the whole host. "+
		"Google does so for 12 hours, and then goes by its last copy.", url, note.Fault)
}
