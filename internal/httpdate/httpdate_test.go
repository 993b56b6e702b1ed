package httpdate

import (
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2030-06-25T15:04:05Z": {
			"Tue, 25 Jun 2030 15:04:05 GMT", "Tuesday, 25-Jun-30 15:04:05 GMT", "Tue Jun 25 15:04:05 2030",
			"Tue, 25 Jun 2030 15:04:05 +0000", "Tue, 25 Jun 2030 15:04:05 -0000", "Tue, 25 Jun 2030 17:04:05 +0200",
			"Tue, 25 Jun 2030 15:04:05 UTC", "Tue, 25 Jun 2030 15:04:05 UT", "Tue, 25 Jun 2030 15:04:05 Z", "Tue, 25 Jun 2030 15:04:05",
			"tue, 25 jun 2030 15:04:05 gmt", ` "Tue,  25 Jun 2030  15:04:05 GMT" `, "Tue, 25-Jun-2030 15:04:05 GMT",
			"Tue, 25 Jun 30 15:04:05 GMT", "Tuesday, 25 June 2030 15:04:05 GMT", "Tue,25 Jun 2030 15:04:05 GMT",
			"25 Jun 2030 07:04:05 PST", "25-Jun-2030 10:04:05 EST", "Tuesday, 25-Jun-30 08:04:05 PDT", "Tue, 25 Jun 2030 17:04:05 CEST",
			"2030-06-25T15:04:05Z", "2030-06-25t15:04:05z", "2030-06-25T17:04:05+02:00", "2030-06-25 15:04:05", "2030-06-25T15:04:05.000Z",
			"Tue Jun 25 2030 17:04:05 GMT+0200 (Central European Summer Time)", "Tue Jun 25 15:04:05 UTC 2030", "June 25, 2030 3:04:05 PM",
			"Tue, 25 Jun 2030 17:04:05 +02:00", "Tue, 25 Jun 2030 17:04:05 GMT+0200", "Tue, 25 Jun 2030 17:04:05 +0200 (CEST)",
		},
		"2030-06-05T15:04:00Z": {"Wed, 5 Jun 2030 15:04 GMT", "2030-06-05T15:04Z", "05 Jun 30 11:04 EDT"},
		"2030-06-25T00:00:00Z": {"2030-06-25", "20300625", "2030/06/25", "25 Jun 2030", "June 25, 2030", "25-Jun-2030", "Tue, 25 Jun 2030"},
		"": {
			"", "0", "120", "2030", "1.5", "1900000000", "never", "25 Jun", "01/02/2030", "2030-13-45", strings.Repeat("1 ", 99),
		},
	} {
		for _, text := range spellings {
			date, ok := Parse(text)
			if ok != (want != "") || ok && date.Format(time.RFC3339) != want {
				t.Errorf("%q is %v, %t; want %q", text, date, ok, want)
			}
		}
	}
}

// FuzzParse is there because the library gets its text straight from sites.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"Tue, 25-Jun-30 15:04:05 GMT+0200 (CEST)", "2030-06-25T15:04:05.000Z", "June 25th, 2030 at 3:04 PM"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if date, ok := Parse(text); ok && date.Location() != time.UTC || !ok && !date.IsZero() {
			t.Errorf("%q is %v, %t", text, date, ok)
		}
	})
}
