package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A file is a robots.txt, live or draft.
type file struct {
	File
	// index is its place in the result, or -1 if it is not in force on the site itself.
	index  int
	origin *origin
	// redirected is set if the request for it was sent on to another URL.
	redirected bool
	parsed     *robots.File
	syntax     *robotstxt.File
	lines      []string
	byAgent    map[string]*robots.Rules
}

// A rule is a line of a file.
type rule struct {
	file *file
	line int
}

func newFile(o *origin, status int, body []byte) *file {
	text := robotstxt.Text(body, robotstxt.RFC)
	f := &file{
		File:  File{URL: o.name + "/robots.txt", Status: status, Body: body, Decides: map[int]int{}},
		index: -1, origin: o, parsed: robots.Parse(body), syntax: robotstxt.Parse(text, robotstxt.RFC), byAgent: map[string]*robots.Rules{},
	}
	for _, line := range robotstxt.RawLines(text) {
		f.lines = append(f.lines, line)
	}
	return f
}

func (f *file) rules(agent robots.Agent) *robots.Rules {
	if f.byAgent[agent.Name] == nil {
		f.byAgent[agent.Name] = f.parsed.For(agent)
	}
	return f.byAgent[agent.Name]
}

func (r rule) text() string {
	if r.line < 1 || r.line > len(r.file.lines) {
		return ""
	}
	return r.file.lines[r.line-1]
}

func (r rule) value() string { return robotstxt.ReadLine(r.line, r.text(), robotstxt.RFC).Value }

// agents returns the User-agent lines of the rule's group.
func (r rule) agents() []robotstxt.Line {
	for _, group := range r.file.syntax.Groups {
		if slices.ContainsFunc(group.Rules, func(line robotstxt.Line) bool { return line.Number == r.line }) {
			return group.Agents
		}
	}
	return nil
}

// String names a Disallow rule inside a sentence.
func (r rule) String() string {
	if r.file.index < 0 {
		return fmt.Sprintf("line %d of %s (Disallow: %s)", r.line, r.file.URL, r.value())
	}
	return fmt.Sprintf("line %d (Disallow: %s)", r.line, r.value())
}

// live returns the file that an agent was served, or else the one that it most likely would be.
// A refusal gives way to another agent's file, because a server that refuses a borrowed name may serve the real bot.
func (s *site) live(o *origin, agent string) *file {
	i := slices.IndexFunc(s.settings.Agents, func(name string) bool { return strings.EqualFold(name, agent) })
	if i >= 0 && !o.notes[i].Answered.IsZero() {
		if f := o.served[i]; f == nil || !httpstatus.IsRefusal(f.Status) {
			return f
		}
	}
	var likely *file
	for _, f := range o.served {
		if f != nil && (likely == nil || httpstatus.IsRefusal(likely.Status)) {
			likely = f
		}
	}
	return likely
}

// inForce returns the file by which an agent is judged, or nil if none could be read.
func (s *site) inForce(o *origin, agent string) *file {
	if o.draft != nil {
		return o.draft
	}
	return s.live(o, agent)
}

// readFiles gives each origin its robots.txt, and adds the sitemaps that those name.
func (s *site) readFiles(ctx context.Context, store frontier.Store, draft []byte) error {
	shared := map[string]*file{}
	read := func(o *origin) error { return s.readOrigin(ctx, store, o, shared) }
	// Home comes first, so that a file which several origins serve goes by its name.
	audited := []*origin{s.home}
	for _, o := range s.origins {
		if o.audited && o != s.home {
			audited = append(audited, o)
		}
	}
	for _, o := range audited {
		if err := read(o); err != nil {
			return err
		}
	}
	if draft != nil {
		s.putDraft(audited, draft)
	}
	for _, o := range audited {
		s.putInForce(o)
	}
	for _, o := range s.origins {
		if err := read(o); err != nil {
			return err
		}
	}
	s.findActive()
	return s.readForeignFiles(ctx, store)
}

// readOrigin gives an origin the file that each agent was served. Shared holds the files read so far, by their content.
func (s *site) readOrigin(ctx context.Context, store frontier.Store, o *origin, shared map[string]*file) error {
	for _, agent := range s.settings.Agents[len(o.notes):] {
		note, err := stored.ReadRobots(ctx, store, agent, o.name)
		if err != nil {
			return err
		}
		if s.folder != nil {
			note.Copy = s.folder.robotsCopy()
		}
		var f *file
		if c := note.Copy; c != nil {
			key := fmt.Sprintf("%d %s", c.Status, c.Body)
			f = shared[key]
			if f == nil {
				f = newFile(o, c.Status, c.Body)
				f.redirected, shared[key] = c.Redirects != nil, f
			}
		}
		o.notes, o.served = append(o.notes, note), append(o.served, f)
	}
	return nil
}

// putDraft replaces the home origin's file, also where its twins with another scheme or "www." serve that same file.
func (s *site) putDraft(audited []*origin, body []byte) {
	draft := newFile(s.home, 0, body)
	draft.Draft = true
	bare := func(o *origin) string {
		_, host, _ := strings.Cut(o.name, "://")
		return strings.TrimPrefix(host, "www.")
	}
	for _, o := range audited {
		if bare(o) == bare(s.home) && s.live(o, "*") == s.live(s.home, "*") {
			o.draft = draft
		}
	}
}

// putInForce adds an origin's files to those in force, and their sitemaps to the graph.
func (s *site) putInForce(o *origin) {
	files := o.served
	if o.draft != nil {
		for _, f := range files {
			s.eachSitemap(o, f, func(n *node, _ rule) { n.retired = true })
		}
		files = []*file{o.draft}
	}
	for _, f := range files {
		if f != nil && f.index < 0 {
			f.index, s.files = len(s.files), append(s.files, f)
		}
		s.eachSitemap(o, f, func(n *node, line rule) { n.amend(func(r *rarities) { r.declared = line }) })
	}
}

func (s *site) eachSitemap(o *origin, f *file, mark func(*node, rule)) {
	if f == nil {
		return
	}
	for _, line := range f.syntax.Sitemaps {
		if url, err := weburl.URL(o.name+"/").Resolve(line.Value, nil); err == nil && line.Value != "" && s.covers(nil, string(url)) {
			mark(s.intern(nil, string(url)), rule{f, line.Number})
		}
	}
}
