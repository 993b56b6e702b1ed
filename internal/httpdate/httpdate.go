// Package httpdate reads a date in any spelling that servers and pages use.
package httpdate

import (
	"net/http"
	"strings"
	"time"

	"github.com/itlightning/dateparse"
)

// MaxLength is the length in bytes beyond which a text is no date.
const MaxLength = 80

// zoneHours holds the offsets of RFC 822's zones, and of common ones that have one meaning.
// Package time takes a zone's name for UTC unless the machine is in that zone.
var zoneHours = map[string]int{
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
}

// Parse reads a date, with or without a time, as in RFC 822, RFC 850 or ISO 8601. Without a zone it is in UTC.
// A number is no date, and neither is one such as 01/02/2030, whose day and month could be swapped.
func Parse(text string) (time.Time, bool) {
	text = strings.Trim(text, " \t\r\n\"'")
	if len(text) > MaxLength || isNumber(text) {
		return time.Time{}, false
	}
	date, err := http.ParseTime(text)
	if err != nil {
		date, err = dateparse.ParseStrict(tidy(text), dateparse.SimpleErrorMessages(true))
	}
	if err != nil || date.Year() == 0 {
		return time.Time{}, false
	}
	if zone, offset := date.Zone(); offset == 0 {
		date = date.Add(-time.Duration(zoneHours[zone]) * time.Hour)
	}
	return date.UTC(), true
}

// tidy respells what RFC 822 allows and the library does not.
func tidy(text string) string {
	words := strings.Fields(strings.ReplaceAll(strings.ToUpper(text), ",", ", "))
	if last := len(words) - 1; last > 0 && (words[last] == "UT" || words[last] == "Z") {
		words[last] = "GMT"
	}
	return strings.Join(words, " ")
}

// isNumber makes an exception for ISO 8601's basic form, 20300102.
func isNumber(text string) bool {
	return strings.Trim(text, "0123456789") == "" && len(text) != len("20060102")
}
