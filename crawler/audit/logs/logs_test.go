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
	return tally.Bots()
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
		len(tally.Bots()) != 1 {
		t.Errorf("got %v and %+v", err, tally.Bots())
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
		"Mozilla/5.0 (compatible; DotBot/1.2; +https://example.com/dotbot)": "DotBot",
		"Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120.0 Web/1":      "",
		"Reader (+https://example.com/googlebot; bingbot@example.com)":      "",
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
