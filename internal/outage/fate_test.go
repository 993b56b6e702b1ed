package outage

import (
	"testing"

	"github.com/mannerbot/mannerbot/crawler/process"
)

func TestTheFateOfEachAnswer(t *testing.T) {
	failed := func(status int) process.Record { return process.Record{Outcome: process.Failed, Status: status} }
	redirect := func(to string) process.Record {
		return process.Record{Outcome: process.Redirect, Status: 302, Location: "https://a.test" + to}
	}
	softError := process.Record{Outcome: process.Failed, Status: 200, Reason: NotFoundReason}
	for want, records := range map[Fate][]process.Record{
		Intact:    {{Outcome: process.Fetched, Status: 200}},
		Lost:      {failed(404), failed(410), softError, redirect("/new"), {Outcome: process.Blocked}, {Outcome: process.Fetched, Withheld: true}},
		Refused:   {failed(400), failed(401), failed(403), failed(451), redirect("/login")},
		Unreached: {failed(0), failed(408), failed(429), failed(503), {Outcome: process.Skipped, Status: 200}},
	} {
		for _, r := range records {
			if got := FateOf(&r); got != want {
				t.Errorf("%s with status %d to %q is %s, want %s", r.Outcome, r.Status, r.Location, got, want)
			}
		}
	}
}
