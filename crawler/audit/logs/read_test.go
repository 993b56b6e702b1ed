package logs

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

const (
	when = `[03/Mar/2026:08:00:01 +0100]`
	iis  = "#Software: Microsoft Internet Information Services 10.0\n" +
		"#Fields: date time s-ip cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status\n"
	cloudFront = "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-uri-stem sc-status cs(User-Agent) cs-uri-query\n"
	balanced   = `2026-03-03T07:00:01.000000Z app/lb/5d 203.0.113.9:2817 10.0.0.1:80 0.000 0.001 0.000 404 200 34 366 ` +
		`"GET /a?b=1 HTTP/1.1" "A Bot" - - arn:aws "Root=1" "-" "-"`
)

// samples all tell of one request.
var samples = map[string]string{
	"combined":     `203.0.113.9 - - ` + when + ` "GET /a?b=1 HTTP/1.1" 404 5 "-" "A Bot"`,
	"virtual host": `[2001:db8::1]:443 203.0.113.9 - jo ` + when + ` "GET /a?b=1 HTTP/2.0" 404 5 "-" "A Bot" "10.0.0.1" 0.003`,
	"escapes":      `203.0.113.9 - - ` + when + ` "GET /\x61?b=1 HTTP/1.1" 404 5 "http://a/\" \"Other" "A Bot"`,
	"fields between": `203.0.113.9 - - ` + when +
		` 200 "example.com" "GET /a?b=1 HTTP/1.1" 404 500 "example.com" "https://a/" "A Bot" [up] 200`,
	"no referrer":   `203.0.113.9 - - ` + when + ` "GET /a?b=1 HTTP/1.1" 404 - "A Bot"`,
	"proxies":       `203.0.113.9, 10.0.0.1 - - ` + when + ` "GET /a?b=1 HTTP/1.1" 404 5 "-" "A Bot"`,
	"syslog":        `Mar  3 08:00:01 web nginx[7]: 203.0.113.9 - - ` + when + ` "GET /a?b=1 HTTP/1.1" 404 5 "-" "A Bot"`,
	"IIS":           iis + "2026-03-03 07:00:01 10.0.0.1 /a b=1 203.0.113.9 A+Bot 404",
	"W3C in quotes": iis + `2026-03-03 07:00:01 10.0.0.1 /a b=1 203.0.113.9 "A Bot" 404`,
	"CloudFront":    iis + cloudFront + "2026-03-03\t07:00:01\tAMS1\t203.0.113.9\t/%61\t404\tA%2520Bot\tb=1",
	"after W3C":     iis + `203.0.113.9 - - ` + when + ` "GET /a?b=1 HTTP/1.1" 404 5 "A Bot"`,
	"ALB":           "h2 " + balanced,
	"Classic ELB":   balanced,
	"nginx": `{"remote_addr":"203.0.113.9","time_local":"03/Mar/2026:08:00:01 +0100","request":"GET /a?b=1 HTTP/1.1",` +
		`"status":"404","http_user_agent":"A Bot"}`,
	"nginx, by uri": `{"remote_addr":"203.0.113.9","time_iso8601":"2026-03-03T07:00:01+00:00","uri":"/a","args":"b=1",` +
		`"status":404,"user_agent":"A Bot"}`,
	"nginx, msec": `{"remote_addr":"203.0.113.9","msec":"1772521201.000","request_uri":"/a?b=1","uri":"/index.php",` +
		`"status":404,"http_user_agent":"A Bot"}`,
	"Caddy": `{"ts":1772521201000,"status":404,` +
		`"request":{"remote_ip":"10.0.0.1","client_ip":"203.0.113.9","uri":"/a?b=1","headers":{"User-Agent":["A Bot"]}}}`,
	"Traefik": `{"ClientHost":"203.0.113.9","DownstreamStatus":404,"OriginStatus":200,"RequestPath":"/a?b=1",` +
		`"StartUTC":"2026-03-03T07:00:01Z","request_User-Agent":"A Bot","time":"2026-03-03T07:00:09Z"}`,
	"Cloudflare": `{"ClientIP":"203.0.113.9","ClientRequestPath":"/a","ClientRequestURI":"/a?b=1","ClientRequestUserAgent":"A Bot",` +
		`"EdgeResponseStatus":404,"EdgeStartTimestamp":1772521201000000000}`,
}

// lastRequest parses the last line of a log, by the headings above it.
func lastRequest(log string) (r request, ok bool) {
	var p parser
	for line := range strings.SplitSeq(log, "\n") {
		if line != "" && !p.readDirective(line) {
			r, ok = p.parse(line)
		}
	}
	r.time = r.time.UTC()
	return r, ok
}

func TestFormats(t *testing.T) {
	want := request{client: "203.0.113.9", time: time.Date(2026, 3, 3, 7, 0, 1, 0, time.UTC), target: "/a?b=1", status: "404",
		userAgent: "A Bot"}
	for name, log := range samples {
		got, ok := lastRequest(log)
		if want.took = got.took; !ok || got != want {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
	}
}

func TestALoadBalancersURLsAndAddresses(t *testing.T) {
	for _, client := range []string{"2001:db8::9:2817", "[2001:db8::9]:2817"} {
		if r, _ := lastRequest(strings.Replace(balanced, "203.0.113.9:2817", client, 1)); r.client != "2001:db8::9" {
			t.Errorf("%s: got %+v", client, r)
		}
	}
	line := func(path string) string {
		return strings.Replace(balanced, "/a?b=1", "https://example.com:443"+path, 1) + "\n"
	}
	bots := tally(t, "User-agent: *\nDisallow: /\n", nil, strings.ReplaceAll(line("/robots.txt")+line("/a"), "A Bot", googlebot))
	if len(bots) != 1 || bots[0].Requests != 2 || bots[0].Forbidden != 1 {
		t.Errorf("got %+v", bots)
	}
}

func TestEveryLineEnding(t *testing.T) {
	for name, sample := range samples {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			log := strings.ReplaceAll("\ufeff"+sample+"\n\n\ufeff"+sample+"\nnoise\n", "\n", end)
			want := Lines{Read: 2, Unreadable: 1, FirstUnreadable: 4 + 2*strings.Count(sample, "\n")}
			if got, err := New(nil, nil).Read(t.Context(), iotest.OneByteReader(strings.NewReader(log))); err != nil || got != want {
				t.Errorf("%s with %q: got %+v, %v", name, end, got, err)
			}
		}
	}
}

func TestNoLineIsSkippedInSilence(t *testing.T) {
	good := samples["combined"]
	read, unreadable, withoutAgent := Lines{Read: 1}, Lines{Unreadable: 1, FirstUnreadable: 1}, Lines{0, 1, 1, 1}
	for line, want := range map[string]Lines{
		good[:60]:           unreadable,
		good[:len(good)-2]:  unreadable,
		good + good:         unreadable,
		balanced + balanced: unreadable,
		strings.Repeat("x", 3*longestLine) + good:               unreadable,
		`{"level":"info","msg":"started"}`:                      unreadable,
		"# a remark":                                            unreadable,
		iis + "2026-03-03 07:00:01 10.0.0.1 /a":                 {Unreadable: 1, FirstUnreadable: 3},
		`203.0.113.9 - - ` + when + ` "GET / HTTP/1.1" 200 5`:   withoutAgent,
		`{"RequestPath":"/","DownstreamStatus":200}`:            withoutAgent,
		`203.0.113.9 - - ` + when + ` "\x16\x03" 400 0 "-" "-"`: read,
		`{"request":{"uri":"/","headers":{}}}`:                  read,
	} {
		if got, err := New(nil, nil).Read(t.Context(), strings.NewReader(line)); err != nil || got != want {
			t.Errorf("%.200s: got %+v, %v, want %+v", line, got, err, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, log := range samples {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		r, ok := lastRequest(log)
		if !ok {
			return
		}
		tally := New([]byte("User-agent: *\nDisallow: /a\nDisallow: b\nCrawl-delay: 2\n"), &fakeDNS{})
		tally.add(t.Context(), r)
		tally.add(t.Context(), r)
		for _, row := range tally.Rows() {
			if row.Agent == "" || row.Requests != 2 || row.Forbidden+row.MeantToBlock > 2 || len(row.Statuses) != 1 {
				t.Errorf("got %+v", row)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"combined", "IIS", "ALB", "Caddy"} {
		b.Run(name, func(b *testing.B) {
			const count = 10_000
			line := samples[name][strings.LastIndexByte(samples[name], '\n')+1:]
			log, tally := fmt.Sprintln(samples[name])+strings.Repeat(line+"\n", count-1),
				New([]byte("User-agent: *\nDisallow: /*?b=\n"), nil)
			for b.Loop() {
				if lines, err := tally.Read(b.Context(), strings.NewReader(log)); err != nil || lines.Read != count {
					b.Fatal(lines, err)
				}
			}
			b.ReportMetric(float64(b.N)*count/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
