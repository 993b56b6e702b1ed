package robots

import (
	"encoding/json"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// A Purpose is a use to which a bot puts content.
type Purpose string

// The purposes that a site can grant or refuse.
const (
	Search     Purpose = "search"
	AIInput    Purpose = "ai-input"
	AITraining Purpose = "ai-training"
)

// A Usage is what a site says about the uses of a page: true grants one, false refuses it,
// and a purpose that the site does not mention is absent. It never changes what may be fetched.
type Usage map[Purpose]bool

// Refuses reports whether the site has said no to a purpose.
func (u Usage) Refuses(purpose Purpose) bool {
	granted, said := u[purpose]
	return said && !granted
}

// String lists what the site said, such as "search=yes ai-training=no".
func (u Usage) String() string {
	var parts []string
	for _, purpose := range []Purpose{Search, AIInput, AITraining} {
		if u[purpose] {
			parts = append(parts, string(purpose)+"=yes")
		} else if u.Refuses(purpose) {
			parts = append(parts, string(purpose)+"=no")
		}
	}
	return strings.Join(parts, " ")
}

// say adds a statement. Across statements, no beats yes.
func (u *Usage) say(purpose Purpose, granted bool) {
	if *u == nil {
		*u = Usage{}
	}
	(*u)[purpose] = granted && !u.Refuses(purpose)
}

func (u *Usage) add(other Usage) {
	for purpose, granted := range other {
		u.say(purpose, granted)
	}
}

// A vocabulary is one signal's words for the purposes and for yes and no.
type vocabulary struct {
	purposes map[string]Purpose
	answers  map[string]bool
	anyCase  bool
}

var vocabularies = map[robotstxt.Key]vocabulary{
	robotstxt.ContentUsage: {
		purposes: map[string]Purpose{"search": Search, "ai-use": AIInput, "train-ai": AITraining},
		answers:  map[string]bool{"y": true, "n": false},
	},
	robotstxt.ContentSignal: {
		purposes: map[string]Purpose{"search": Search, "ai-input": AIInput, "ai-train": AITraining},
		answers:  map[string]bool{"yes": true, "no": false},
		anyCase:  true,
	},
}

// read returns one statement, in which the last mention of a purpose counts.
func (v vocabulary) read(statement string) Usage {
	if v.anyCase {
		statement = strings.ToLower(statement)
	}
	usage := Usage{}
	for item := range strings.SplitSeq(statement, ",") {
		item, _, _ = strings.Cut(item, ";")
		key, value, _ := strings.Cut(item, "=")
		purpose, known := v.purposes[strings.TrimSpace(key)]
		granted, valid := v.answers[strings.TrimSpace(value)]
		delete(usage, purpose)
		if known && valid {
			usage[purpose] = granted
		}
	}
	return usage
}

// usageRules are the statements that an origin makes outside its pages.
type usageRules struct {
	statements   []statement
	training     *robotstxt.Index // the group for __usage_ai-training, if there is one
	reservations []reservation
	// licenses are those of the licenseNames that have been read, and lacked is the first usage file that has not.
	licenseNames []string
	licenses     []license
	lacked       string
}

type statement struct {
	signal robotstxt.Key
	path   robotstxt.Pattern
	usage  Usage
}

type reservation struct {
	path     robotstxt.Pattern
	reserved bool
}

func (r *Rules) readUsage(pick func(...robotstxt.Key) []robotstxt.Line, file *robotstxt.File) {
	for _, line := range pick(robotstxt.ContentSignal, robotstxt.ContentUsage) {
		path, text := "", line.Value
		if gap := strings.IndexAny(text, " \t"); gap > 0 && text[0] == '/' {
			// The copy lets go of the file's text.
			path, text = strings.Clone(text[:gap]), text[gap:]
		}
		r.usage.statements = append(r.usage.statements,
			statement{line.Key, robotstxt.Compile(path, nil, robotstxt.RFC), vocabularies[line.Key].read(text)})
	}
	r.readLicenseNames(pick(robotstxt.License), file)
	if _, groups := file.Select([]string{"__usage_ai-training"}, robotstxt.RFC); groups != nil {
		r.usage.training = robotstxt.NewIndex(robotstxt.Patterns(groups, robotstxt.RFC), robotstxt.RFC)
	}
}

// readTDMRep takes the reservations of /.well-known/tdmrep.json. A file that is no such list says nothing.
func (r *Rules) readTDMRep(body []byte) {
	var list []struct {
		Location    string      `json:"location"`
		Reservation json.Number `json:"tdm-reservation"`
	}
	if json.Unmarshal([]byte(robotstxt.Text(body, robotstxt.RFC)), &list) != nil {
		return
	}
	for _, item := range list {
		if item.Location != "" {
			r.usage.reservations = append(r.usage.reservations,
				reservation{robotstxt.Compile(item.Location, nil, robotstxt.RFC), item.Reservation == "1"})
		}
	}
}

// Usage adds up what robots.txt, the usage files and a page's own tags say about the uses of a URL.
// Tags may be nil. A TDM reservation and noai both refuse AIInput and AITraining.
// noarchive refuses AITraining to the bots whose operator says so.
func (r *Rules) Usage(url string, tags []Tag) Usage {
	usage, reserved := r.usage.of(pathOf(url))
	overridden := false
	for _, tag := range tags {
		switch name, content := strings.ToLower(tag.Name), strings.TrimSpace(tag.Content); {
		case tag.Header && (name == "content-usage" || name == "content-signal"):
			usage.add(vocabularies[robotstxt.KeyOf(name)].read(content))
		case name == "tdm-reservation" && (content == "0" || content == "1") && (!tag.Header || !overridden):
			// A header overrides the file, and a meta tag overrides both.
			reserved, overridden = content == "1", !tag.Header
		}
	}
	own := r.agent.Directives(tags)
	if own.noTraining {
		usage.say(AITraining, false)
	}
	if reserved || own.noAI || (Agent{}).Directives(tags).noAI {
		usage.say(AIInput, false)
		usage.say(AITraining, false)
	}
	return usage
}

func (u *usageRules) of(path string) (usage Usage, reserved bool) {
	if u.training != nil {
		rule, ok := u.training.Match(path)
		usage.say(AITraining, !ok || rule.Key == robotstxt.Allow)
	}
	if u.statements == nil && u.reservations == nil && u.licenses == nil {
		return usage, false
	}
	path = string(robotstxt.AppendCanonical(nil, path, robotstxt.RFC))
	// Of each signal, the statements with the longest path count.
	longest := map[robotstxt.Key]int{}
	for _, s := range u.statements {
		if s.path.Matches(path) {
			longest[s.signal] = max(longest[s.signal], s.path.Priority)
		}
	}
	for _, s := range u.statements {
		if s.path.Priority == longest[s.signal] && s.path.Matches(path) {
			usage.add(s.usage)
		}
	}
	for _, l := range u.licenses {
		usage.add(l.of(path))
	}
	for _, r := range u.reservations {
		if r.path.Matches(path) {
			return usage, r.reserved
		}
	}
	return usage, false
}
