package robots

import (
	"bytes"
	"encoding/xml"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// Besides robots.txt, an origin speaks of uses in its usage files: that of TDMRep, and the RSL licences that robots.txt names.

// TDMRepPath is where an origin keeps its reservations of text and data mining.
const TDMRepPath = "/.well-known/tdmrep.json"

const maxLicenses = 8

// LackedUsageFile returns a usage file that the rules were made without, or "" if they have all.
// That is [TDMRepPath], or a licence's URL as robots.txt spells it.
func (r *Rules) LackedUsageFile() string { return r.usage.lacked }

// WithUsageFile returns an origin's copy with one more usage file. The body of one that is not there is empty.
func (c Copy) WithUsageFile(origin, name string, body []byte) *Copy {
	c.Origin, body = origin, append([]byte{}, body...)
	if name == TDMRepPath {
		c.TDMRep = body
		return &c
	}
	licenses := map[string][]byte{name: body}
	maps.Copy(licenses, c.Licenses)
	c.Licenses = licenses
	return &c
}

func (r *Rules) readUsageFiles(c *Copy) {
	r.readTDMRep(c.TDMRep)
	for _, name := range slices.Backward(r.usage.licenseNames) {
		if body, has := c.Licenses[name]; has {
			r.usage.licenses = append(r.usage.licenses, readLicense(body, c.Origin))
		} else {
			r.usage.lacked = name
		}
	}
	if c.TDMRep == nil {
		r.usage.lacked = TDMRepPath
	}
}

// readLicenseNames takes the licences of the agent's group, or else those above every group.
// Sites also put one that is meant for all at the very end, which is within the last group.
func (r *Rules) readLicenseNames(own []robotstxt.Line, file *robotstxt.File) {
	lines := own
	if lines == nil {
		lines = slices.Concat(file.Loose, belowEveryGroup(file))
	}
	for _, line := range lines {
		// A name that is not UTF-8 would not survive being stored.
		name := strings.Clone(strings.ToValidUTF8(line.Value, "\uFFFD"))
		isNew := name != "" && name != TDMRepPath && !slices.Contains(r.usage.licenseNames, name)
		if line.Key == robotstxt.License && isNew && len(r.usage.licenseNames) < maxLicenses {
			r.usage.licenseNames = append(r.usage.licenseNames, name)
		}
	}
}

// belowEveryGroup returns the lines that a gap sets apart from the last group.
func belowEveryGroup(file *robotstxt.File) (lines []robotstxt.Line) {
	if len(file.Groups) == 0 {
		return nil
	}
	last := file.Groups[len(file.Groups)-1]
	end := last.Agents[len(last.Agents)-1].Number
	if len(last.Rules) > 0 {
		end = last.Rules[len(last.Rules)-1].Number
	}
	for _, extra := range last.Extras {
		if extra.Number > end+1 {
			lines = append(lines, extra.Line)
		} else {
			end = max(end, extra.Number)
		}
	}
	return lines
}

// A license has a statement for each part of the site that an RSL document covers.
type license []statement

// of goes by the statements with the longest pattern that matches.
func (l license) of(path string) (usage Usage) {
	longest := -1
	for _, s := range l {
		if s.path.Priority < longest || !s.path.Matches(path) {
			continue
		}
		if s.path.Priority > longest {
			usage, longest = nil, s.path.Priority
		}
		usage.add(s.usage)
	}
	return usage
}

type rslContent struct {
	URL string `xml:"url,attr"`
	// Server is one from which a licence must be obtained, even a free one.
	Server string     `xml:"server,attr"`
	Offers []rslOffer `xml:"license"`
}

type rslOffer struct {
	Permits   []rslList `xml:"permits"`
	Prohibits []rslList `xml:"prohibits"`
	Payments  []struct {
		Type   string `xml:"type,attr"`
		Amount string `xml:"amount"`
	} `xml:"payment"`
}

type rslList struct {
	Type  string `xml:"type,attr"`
	Words string `xml:",chardata"`
}

// rslWords are the words that cover each purpose, in RSL 1.0 and in its drafts.
var rslWords = map[Purpose][]string{
	Search:     {"all", "search"},
	AIInput:    {"all", "ai-all", "ai-input", "ai-use"},
	AITraining: {"all", "ai-all", "ai-train", "train-ai", "train-genai"},
}

var siteInURL = regexp.MustCompile(`(?i)^https?://(?:www\.)?([^/]*)`)

// readLicense reads an RSL document. Any other, such as a licence in prose, says nothing.
func readLicense(body []byte, origin string) (l license) {
	var document struct {
		XMLName  xml.Name     `xml:"rsl"`
		Contents []rslContent `xml:"content"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	_ = decoder.Decode(&document) // What stands before a fault still counts.
	own := siteInURL.FindStringSubmatch(origin)
	for _, content := range document.Contents {
		pattern := strings.TrimSpace(content.URL)
		if site := siteInURL.FindStringSubmatch(pattern); site != nil {
			if own == nil || !strings.EqualFold(site[1], own[1]) {
				continue
			}
			pattern = pattern[len(site[0]):]
		}
		l = append(l, statement{path: robotstxt.Compile(pattern, nil, robotstxt.RFC), usage: content.usage()})
	}
	return l
}

// usage grants what some offer permits without conditions, unless another prohibits it.
// An offer that lists its uses leaves the others out, but one that only sells AI's uses says nothing about search.
func (c rslContent) usage() (usage Usage) {
	for purpose := range rslWords {
		var isOpen, isGranted, isHeldBack bool
		for _, offer := range c.Offers {
			isListed, hasList := covers(offer.Permits, purpose)
			if isProhibited, _ := covers(offer.Prohibits, purpose); isProhibited {
				usage.say(purpose, false)
			}
			switch isFree := c.Server == "" && offer.isUnconditional(); {
			case isFree && (isListed || !hasList):
				isOpen, isGranted = true, isGranted || isListed
			case isFree, isListed, !hasList, purpose != Search:
				isHeldBack = true
			}
		}
		if isGranted || isHeldBack && !isOpen {
			usage.say(purpose, isGranted)
		}
	}
	return usage
}

func (l rslList) isOfUses() bool { return l.Type == "" || strings.EqualFold(l.Type, "usage") }

func covers(lists []rslList, purpose Purpose) (isListed, hasList bool) {
	for _, list := range lists {
		if list.isOfUses() {
			words := strings.FieldsFunc(strings.ToLower(list.Words), isSeparator)
			hasList = true
			isListed = isListed || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(rslWords[purpose], word) })
		}
	}
	return isListed, hasList
}

// isUnconditional is false for an offer that needs payment, or holds only for some users or countries: a crawl cannot know that it is one.
func (o rslOffer) isUnconditional() bool {
	for _, payment := range o.Payments {
		kind, hasPrice := strings.ToLower(payment.Type), strings.ContainsAny(payment.Amount, "123456789")
		if hasPrice || kind != "" && kind != "free" && kind != "attribution" {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(o.Permits, o.Prohibits), func(l rslList) bool { return !l.isOfUses() })
}
