package logs

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

const googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"

func hit(client string, second int, path, userAgent string) string {
	return fmt.Sprintf("%s - - [03/Mar/2026:08:%02d:%02d +0100] \"GET %s HTTP/1.1\" 200 99 \"-\" \"%s\"\n", client, second/60, second%60,
		path, userAgent)
}

func visit(path, userAgent string) string { return hit("203.0.113.1", 0, path, userAgent) }

func tally(t *testing.T, robotsTxt string, resolver Resolver, logs ...string) []Bot {
	t.Helper()
	tally := New([]byte(robotsTxt), resolver)
	for _, log := range logs {
		if lines, err := tally.Read(t.Context(), strings.NewReader(log)); err != nil || lines.Unreadable > 0 {
			t.Fatalf("Read = %+v, %v", lines, err)
		}
	}
	return botsOf(tally)
}

func botsOf(tally *Tally) (bots []Bot) {
	for _, row := range tally.Rows() {
		bots = append(bots, row.Bot)
	}
	return bots
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestCounts(t *testing.T) {
	got := tally(t, "User-agent: *\nDisallow: /staff/\nDisallow: old.html\n\nUser-agent: AdsBot-Google\nDisallow: /\n", nil,
		visit("/old.html", googlebot)+visit("/", googlebot)+visit("/staff/1", googlebot)+visit("/staff/2", googlebot),
		zipped(visit("/staff/1", "Mediapartners-Google"))+zipped(visit("/staff/", "Bytespider")),
		visit("/robots.txt", "AdsBot-Google")+visit("/staff/", "Mozilla/5.0 Firefox/140.0"))
	want := []Bot{
		{Agent: "Googlebot", Requests: 4, Forbidden: 2, MeantToBlock: 1, FirstForbidden: "/staff/1", FirstMeantToBlock: "/old.html"},
		{Agent: "AdsBot-Google", Requests: 1},
		{Agent: "Bytespider", Requests: 1, Forbidden: 1, FirstForbidden: "/staff/"},
		{Agent: "Mediapartners-Google", Requests: 1},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestACutArchiveKeepsWhatWasRead(t *testing.T) {
	log, tally := zipped(visit("/", googlebot)), New(nil, nil)
	if _, err := tally.Read(t.Context(), strings.NewReader(log[:len(log)-4])); !errors.Is(err, io.ErrUnexpectedEOF) ||
		len(botsOf(tally)) != 1 {
		t.Errorf("got %v and %+v", err, botsOf(tally))
	}
}

func TestReadEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(nil, nil).Read(ctx, strings.NewReader(visit("/", googlebot))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	want := map[string]string{
		"Wget/1.21":                     "wget",
		"TelegramBot (like Twitterbot)": "TelegramBot",
		"Mozilla/5.0 (compatible; DotBot/1.2; +https://example.com/dotbot)":                                         "DotBot",
		"Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120.0 Web/1":                                              "",
		"Reader (+https://example.com/googlebot; bingbot@example.com)":                                              "Reader",
		"Feedly/1.0 (+http://example.com/fetcher.html; like FeedFetcher-Google)":                                    "Feedly",
		"Mozilla/5.0 (compatible; reader.example; 3 subscribers; like Googlebot)":                                   "reader.example",
		"Scrapy/2.11 (+https://example.com)":                                                                        "Scrapy",
		"python-requests/2.31.0":                                                                                    "python-requests",
		"Go-http-client/2.0":                                                                                        "Go-http-client",
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/131.0 Safari/537.36": "HeadlessChrome",
		"Mozilla/5.0 (Windows NT 10.0) Watcher/2.1 (+https://example.com)":                                          "Watcher",
		"Mozilla/5.0": "Mozilla",
		"-":           "-",
		"":            "-",
		"Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)": "",
		"Lynx/2.9.0 libwww-FM/2.14":                                       "",
		"Opera/9.80 (Android; Opera Mini/36.2) Presto/2.12":               "",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_4 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Instagram 320": "",
	}
	for _, agent := range robots.Agents() {
		// Some of Google's bots send Googlebot's header.
		if strings.Contains(strings.ToLower(agent.UserAgent), strings.ToLower(agent.Name)) {
			want[agent.UserAgent] = agent.Name
		}
	}
	names := namesIn([]byte("User-agent: wget\nUser-agent: Mozilla/4.0\nUser-agent: Web Downloader\nDisallow: /\n"))
	for header, name := range want {
		if got, _ := names.botIn(header); got != name {
			t.Errorf("%s: got %q, want %q", header, got, name)
		}
	}
}

func TestEndlessNamesShareARow(t *testing.T) {
	var log strings.Builder
	for i := range mostStrangers + 50 {
		log.WriteString(visit("/", fmt.Sprintf("n%dbot", i)))
	}
	bots := tally(t, "", nil, log.String()+visit("/", googlebot))
	if len(bots) != mostStrangers+2 || bots[0].Agent != "*" || bots[0].Requests != 50 {
		t.Errorf("got %d rows, the first %+v", len(bots), bots[0])
	}
}

func TestCrawlDelay(t *testing.T) {
	at := func(seconds ...int) (log string) {
		for _, second := range seconds {
			log += hit("203.0.113.1", second, "/", "bingbot")
		}
		return log
	}
	exactly := func(seconds ...float64) (log string) {
		for _, second := range seconds {
			log += fmt.Sprintf(`{"msec":%f,"uri":"/","agent":"bingbot"}`+"\n", 1e9+second)
		}
		return log
	}
	for _, c := range []struct{ name, delay, log, want string }{
		{"kept", "5", at(0, 5, 11), "0 true"},
		{"broken", "5", at(0, 4, 4, 20), "2 false"},
		{"newest first", "5", at(100, 105, 0, 5), "0 true"},
		{"two servers in turn", "5", at(0, 6, 12) + at(3, 9), "4 false"},
		{"robots.txt is free", "5", visit("/robots.txt", "bingbot") + at(0, 5), "0 true"},
		{"one request", "5", at(0), "0 unknown"},
		{"none asked", "0", at(0, 0), "0 unknown"},
		{"finer than the log", "0.5", at(0, 0), "0 unknown"},
		{"fine times", "0.5", exactly(0.1, 0.58, 0.7), "1 false"},
	} {
		bot, kept := tally(t, "User-agent: *\nCrawl-delay: "+c.delay, nil, c.log)[0], "unknown"
		if bot.KeptDelay != nil {
			kept = fmt.Sprint(*bot.KeptDelay)
		}
		if got := fmt.Sprint(bot.TooSoon, " ", kept); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// fakeDNS maps addresses to names and names to addresses. The answer "fault" is a server failure.
type fakeDNS struct {
	records map[string]string
	asked   int
}

func (f *fakeDNS) LookupAddr(_ context.Context, key string) ([]string, error) {
	f.asked++
	if answer := f.records[key]; answer != "" && answer != "fault" {
		return []string{answer}, nil
	}
	return nil, &net.DNSError{IsNotFound: f.records[key] == ""}
}

func (f *fakeDNS) LookupNetIP(ctx context.Context, _, host string) ([]netip.Addr, error) {
	answers, err := f.LookupAddr(ctx, host)
	if err != nil {
		return nil, err
	}
	return []netip.Addr{netip.MustParseAddr(answers[0])}, nil
}

func TestVerify(t *testing.T) {
	records := map[string]string{
		"192.0.2.1": "A.Googlebot.com.", "a.googlebot.com.": "::ffff:192.0.2.1",
		"2001:db8::1": "six.googlebot.com.", "six.googlebot.com.": "2001:db8::1",
		"192.0.2.2": "a.googlebot.com.",
		"192.0.2.3": "a.notgooglebot.com.", "a.notgooglebot.com.": "192.0.2.3",
		"192.0.2.4": "googlebot.com.example.", "googlebot.com.example.": "192.0.2.4",
		"192.0.2.6": "fault",
		"192.0.2.7": "b.googlebot.com.", "b.googlebot.com.": "fault",
	}
	for client, want := range map[string]Identity{
		"192.0.2.1": Verified, "2001:db8::1": Verified,
		"192.0.2.2": Impostor, "192.0.2.3": Impostor, "192.0.2.4": Impostor, "192.0.2.5": Impostor,
		"192.0.2.6": Unverifiable, "192.0.2.7": Unverifiable, "10.0.0.1": Unverifiable, "host.example": Unverifiable,
	} {
		dns := &fakeDNS{records: records}
		bots := tally(t, "", dns, strings.Repeat(hit(client, 0, "/", googlebot), 3))
		if len(bots) != 1 || bots[0].Identity != want || dns.asked > 2 {
			t.Errorf("%s: got %+v after %d lookups, want %s", client, bots, dns.asked, want)
		}
	}
	got := tally(t, "User-agent: *\nDisallow: /a", &fakeDNS{records: records},
		hit("192.0.2.1", 0, "/", googlebot)+hit("192.0.2.2", 0, "/a", googlebot)+hit("192.0.2.1", 0, "/", "MJ12bot"))
	want := []Bot{
		{Agent: "Googlebot", Identity: Impostor, Requests: 1, Forbidden: 1, FirstForbidden: "/a"},
		{Agent: "Googlebot", Identity: Verified, Requests: 1},
		{Agent: "MJ12bot", Identity: Unverifiable, Requests: 1},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// Each log has a slow reply, and then a quick one to a request that was sent ten seconds after the first.
func TestTheEndOfAReplyIsNoStart(t *testing.T) {
	const w3c = "#Fields: date time cs-uri-stem cs(User-Agent) time-taken"
	for _, c := range []struct{ heading, line, slow, quick string }{
		{"", `192.0.2.1 - - [03/Mar/2026:08:00:%02d +0000] "GET / HTTP/1.1" 200 9 "-" "bingbot" %s`, "9.000", "0.002"},
		{"", `192.0.2.1 - - [03/Mar/2026:08:00:%02d +0000] "GET / HTTP/1.1" 200 9 "-" "bingbot" "-" rt=%s urt=0.001`, "9.000", "0.002"},
		{"", `{"time_iso8601":"2026-03-03T08:00:%02d+00:00","uri":"/","agent":"bingbot","request_time":"%s"}`, "9.000", "0.002"},
		{"", `{"ts":17725248%02d.5,"request":{"uri":"/","headers":{"User-Agent":["bingbot"]}},"duration":%s}`, "9", "0.002"},
		{w3c, "2026-03-03 08:00:%02d / bingbot %s", "9000", "2"},
		{w3c + " x-edge-location", "2026-03-03 08:00:%02d / bingbot %s LHR", "9", "0"},
		{"", `h2 2026-03-03T08:00:%02d.5Z lb 192.0.2.1:1 10.0.0.1:80 0 %s -1 200 200 1 9 "GET http://a/ HTTP/2.0" "bingbot"`, "9", "0.002"},
	} {
		for slow, want := range map[string]int{c.slow: 0, c.quick: 1} {
			log := fmt.Sprintf("%s\n"+c.line+"\n"+c.line, c.heading, 9, slow, 10, c.quick)
			if bot := tally(t, "User-agent: *\nCrawl-delay: 10", nil, log)[0]; bot.TooSoon != want || bot.KeptDelay == nil {
				t.Errorf("got %+v, want %d too soon in\n%s", bot, want, log)
			}
		}
	}
}

func TestForgottenTimesEarnNoAllClear(t *testing.T) {
	for _, c := range []struct {
		seconds []int
		want    string
	}{{[]int{0, 10, 20, 30, 31, 50}, "1 false true"}, {[]int{0, 10, 20, 30, 40, 11}, "0 true false"}} {
		tally := New([]byte("User-agent: *\nCrawl-delay: 5"), nil)
		tally.timelines.budget = 3
		for _, second := range c.seconds {
			if _, err := tally.Read(t.Context(), strings.NewReader(hit("192.0.2.1", second, "/", "bingbot"))); err != nil {
				t.Fatal(err)
			}
		}
		row := tally.Rows()[0]
		if got := fmt.Sprint(row.TooSoon, row.TooSoonApproximate, row.KeptDelay != nil); got != c.want {
			t.Errorf("%v: got %s, want %s", c.seconds, got, c.want)
		}
	}
}

func TestURLsBesideACrawl(t *testing.T) {
	tally := New(nil, nil)
	tally.URLs = &URLTable{}
	tally.URLs.addCrawled("https://example.com/caf%C3%A9?a=1", true)
	tally.URLs.addCrawled("https://example.com/listed", false)
	agent, _ := robots.NewAgent("googlebot")
	tally.AddRanges(agent, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")})
	log := strings.Replace(hit("192.0.2.1", 9, "/caf%c3%a9?a=1", googlebot), " 200 ", " 404 ", 1) + hit("192.0.2.1", 1, "/café?a=1", googlebot) +
		hit("192.0.2.1", 2, "http://example.com/old", googlebot) + hit("192.0.2.1", 3, "/other", "bingbot") + visit("/impostor", googlebot)
	var got strings.Builder
	err := tally.Only(agent)
	_, readErr := tally.Read(t.Context(), strings.NewReader(log))
	want := `path,requests,last,status,linked
/caf%C3%A9?a=1,2,2026-03-03T07:00:09Z,404,true
/listed,0,,,false
/old,1,2026-03-03T07:00:02Z,200,false
`
	if err := errors.Join(err, readErr, tally.URLs.WriteCSV(&got)); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
	for _, name := range []string{"Google-Extended", "Googlebot-News"} {
		if agent, _ := robots.NewAgent(name); tally.Only(agent) == nil {
			t.Errorf("%s would seem never to have come", name)
		}
	}
}
