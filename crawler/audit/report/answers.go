package report

import (
	"io"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
)

const adSenseQuestion = "Can AdSense read the pages that carry ads?"

var adSenseAnswers = map[string]string{"yes": "Yes.", "no": "No.", "no ads": "No ads were found.", "unknown": "Cannot tell."}

// InShort returns the answers about AdSense and AI in a line each, to go beside a format that has no place for them.
func InShort(result *audit.Result) []string {
	adSense := adSenseQuestion + " " + adSenseAnswers[result.AdSense.Answer] + " " + result.AdSense.Reason
	if evidence := result.AdSense.Evidence; evidence != nil && evidence.Command != "" {
		adSense += " To find out, run: " + evidence.Command
	}
	return []string{adSense, aiQuestion + " " + strings.Join(aiInShort(result), " ")}
}

type answers struct {
	AdSense  adSenseAnswer `json:"adsense"`
	AI       []aiAnswer    `json:"ai"`
	Robots   []robotsReply `json:"robots"`
	Crawled  time.Time     `json:"crawled,omitzero"`
	LeftOut  []string      `json:"left_out,omitempty"`
	NotAsked []string      `json:"not_asked,omitempty"`
}

type adSenseAnswer struct {
	Answer  string   `json:"answer"`
	Reason  string   `json:"reason"`
	Line    int      `json:"line,omitempty"`
	URLs    []string `json:"urls,omitempty"`
	Command string   `json:"command,omitempty"`
}

type aiAnswer struct {
	Agent         string         `json:"agent"`
	Purpose       string         `json:"purpose"`
	IgnoresRobots bool           `json:"ignores_robots"`
	Allowed       int            `json:"allowed"`
	Blocked       int            `json:"blocked"`
	Unknown       int            `json:"unknown"`
	Line          int            `json:"line,omitempty"`
	Asked         int            `json:"asked"`
	Served        int            `json:"served"`
	Refused       int            `json:"refused"`
	Statuses      map[int]int    `json:"statuses,omitempty"`
	Signals       map[string]int `json:"signals,omitempty"`
}

type robotsReply struct {
	URL     string   `json:"url"`
	Agents  []string `json:"agents"`
	Status  int      `json:"status"`
	Account string   `json:"account"`
}

// Answers writes one JSON object: the answer about AdSense, a row for each AI bot, and what happened at /robots.txt.
func Answers(w io.Writer, result *audit.Result) error {
	all := answers{
		AdSense: adSenseAnswer{Answer: result.AdSense.Answer, Reason: result.AdSense.Reason},
		AI:      []aiAnswer{}, Robots: []robotsReply{}, Crawled: result.Began.UTC(), LeftOut: result.LeftOut, NotAsked: result.NotAsked,
	}
	if evidence := result.AdSense.Evidence; evidence != nil {
		all.AdSense.Line, all.AdSense.URLs, all.AdSense.Command = evidence.Line, evidence.URLs, evidence.Command
	}
	for _, b := range result.AI {
		signals := map[string]int{}
		for _, signal := range b.Signals {
			signals[signal.Name] = signal.Pages
		}
		all.AI = append(all.AI, aiAnswer{
			Agent: b.Agent.Name, Purpose: b.Agent.Purpose, IgnoresRobots: b.Agent.IgnoresRobots,
			Allowed: b.Open, Blocked: b.Closed, Unknown: b.Unknown, Line: b.Line,
			Asked: b.Asked, Served: b.Served, Refused: b.Refused, Statuses: b.Statuses, Signals: signals,
		})
	}
	for _, reply := range result.Replies {
		all.Robots = append(all.Robots, robotsReply{reply.URL, reply.Agents, reply.Status, reply.Account})
	}
	encoder := plain.NewJSONEncoder(w)
	return encoder.Encode(all)
}
