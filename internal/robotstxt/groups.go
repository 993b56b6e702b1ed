package robotstxt

import (
	"slices"
	"strings"
)

// A File is a robots.txt as one dialect reads it.
type File struct {
	Groups   []Group
	Sitemaps []Line
	Loose    []Line // what stands before the first User-agent line, but for sitemaps
}

// A Group is a run of User-agent lines and what follows them. Only a rule ends the run.
type Group struct {
	Agents []Line
	Rules  []Line // Allow and Disallow, empty ones included
	Extras []Extra
}

// An Extra is a line of a group that is no rule, such as Crawl-delay.
type Extra struct {
	Line
	Under []Line // the User-agent lines right above it, which its author meant it for
}

// Parse groups the lines of a text. It accepts any input.
func Parse(text string, d Dialect) *File {
	var (
		file  File
		group *Group
		run   int // where the latest unbroken run of User-agent lines starts in group.Agents
		last  Key
	)
	for number, raw := range RawLines(text) {
		line := ReadLine(number, raw, d)
		switch {
		case line.Key == Blank || line.Key == Unknown:
			continue
		case line.Key == Sitemap:
			file.Sitemaps = append(file.Sitemaps, line)
			continue
		case line.Key == UserAgent:
			if group == nil || len(group.Rules) > 0 {
				file.Groups = append(file.Groups, Group{})
				group = &file.Groups[len(file.Groups)-1]
			}
			if last != UserAgent {
				run = len(group.Agents)
			}
			group.Agents = append(group.Agents, line)
		case group == nil:
			file.Loose = append(file.Loose, line)
		case line.Key == Allow || line.Key == Disallow:
			group.Rules = append(group.Rules, line)
		default:
			group.Extras = append(group.Extras, Extra{line, group.Agents[run:]})
		}
		last = line.Key
	}
	return &file
}

// Names reports whether one of the User-agent lines names the token.
func Names(agents []Line, token string, d Dialect) bool {
	return slices.ContainsFunc(agents, func(l Line) bool { return strings.EqualFold(Token(l.Value, d), token) })
}

// Select returns the first of the tokens that the file names, and all the groups that name it.
func (f *File) Select(tokens []string, d Dialect) (token string, groups []*Group) {
	for _, token := range tokens {
		for i := range f.Groups {
			if token != "" && Names(f.Groups[i].Agents, token, d) {
				groups = append(groups, &f.Groups[i])
			}
		}
		if groups != nil {
			return token, groups
		}
	}
	return "", nil
}
