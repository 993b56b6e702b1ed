package logs

import (
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

func rowsOf(t *testing.T, tally *Tally, log string) []Row {
	t.Helper()
	if lines, err := tally.Read(t.Context(), strings.NewReader(log)); err != nil || lines.Unreadable > 0 {
		t.Fatalf("Read = %+v, %v", lines, err)
	}
	return tally.Rows()
}

func TestStatusesAndTopPaths(t *testing.T) {
	log := visit("/z?1", googlebot) + visit("/z?2", googlebot) + strings.Replace(visit("/gone", googlebot), " 200 ", " 404 ", 1) +
		`{"uri":"http://example.com/z","agent":"Googlebot"}`
	row := rowsOf(t, New(nil, nil), log)[0]
	if got := fmt.Sprint(row.Statuses, row.TopPaths,
		row.TopPathsApproximate); got != "map[200:2 404:1 unknown:1] [{/z 3} {/gone 1}] false" {
		t.Errorf("got %s", got)
	}
}

func TestEndlessPathsStayWithinTheBudget(t *testing.T) {
	var log strings.Builder
	log.WriteString(visit("/rare", "bingbot"))
	for i := range 2000 {
		log.WriteString(visit(fmt.Sprint("/", i), googlebot))
		if i%10 == 0 {
			log.WriteString(visit("/often", googlebot))
		}
	}
	tally := New(nil, nil)
	tally.paths.budget = 100 * pathCost
	rows := rowsOf(t, tally, log.String())
	busy, quiet := rows[0], rows[1]
	if kept := len(tally.paths.all[1].counts); kept > 100 {
		t.Errorf("%d paths are kept", kept)
	}
	if top := busy.TopPaths[0]; !busy.TopPathsApproximate || len(busy.TopPaths) != topPaths || top != (PathCount{"/often", 200}) {
		t.Errorf("got %+v", busy)
	}
	if quiet.TopPathsApproximate || len(quiet.TopPaths) != 1 {
		t.Errorf("got %+v", quiet)
	}
}

func TestRangesTellImpostors(t *testing.T) {
	prefixes, err := ReadRanges(strings.NewReader("\ufeff" + `{"creationTime": "now", "prefixes": [
		{"ipv4Prefix": "192.0.2.1/28"}, {"ipv6Prefix": "2001:db8::/64"}, {"ipv4Prefix": "198.51.100.1"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	tally := New([]byte("User-agent: *\nDisallow: /a\n"), nil)
	tally.AddRanges(robots.Agent{Name: "GOOGLEBOT"}, prefixes[:1])
	tally.AddRanges(robots.Agent{Name: "Googlebot"}, prefixes[1:])
	tally.AddRanges(robots.Agent{Name: "Bingbot"}, []netip.Prefix{})
	log := hit("192.0.2.16", 0, "/a", googlebot) + hit("2001:db9::1", 0, "/a", googlebot) + hit("192.0.2.16", 0, "/a", "bingbot")
	for _, client := range []string{"192.0.2.15", "::ffff:192.0.2.0", "2001:db8::7", "198.51.100.1", "10.0.0.1", "host.example"} {
		log += hit(client, 0, "/", googlebot)
	}
	want := []Row{
		{
			Bot: Bot{Agent: "Googlebot", Requests: 8}, Statuses: map[string]int{"200": 6}, TopPaths: []PathCount{{"/", 6}},
			Impostors: new(2), Unverifiable: 2,
		},
		{
			Bot: Bot{Agent: "Bingbot", Requests: 1, Forbidden: 1, FirstForbidden: "/a"}, Statuses: map[string]int{"200": 1},
			TopPaths: []PathCount{{"/a", 1}},
		},
	}
	if got := rowsOf(t, tally, log); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestABadListOfRangesIsRefused(t *testing.T) {
	for list, want := range map[string]string{
		"<html>":              "not JSON",
		`{"prefixes": []} {}`: "not JSON",
		`{"ranges": []}`:      "no list of prefixes",
		`["192.0.2.0/28"]`:    "no list of prefixes",
		`{"prefixes": [{"ipv4Prefix": "192.0.2.0/28"}, {"cidr": "192.0.2.0/28"}]}`: "entry 2 has no ipv4Prefix",
		`{"prefixes": [{"ipv4Prefix": "192.0.2.0/33"}]}`:                           `entry 1, "192.0.2.0/33", is no range`,
	} {
		if _, err := ReadRanges(strings.NewReader(list)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", list, err)
		}
	}
}
