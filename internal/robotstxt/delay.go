package robotstxt

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// longestDelay keeps an absurd wish absurd without overflowing a time.
const longestDelay = 20 * 365 * 24 * time.Hour

var (
	delayForm = regexp.MustCompile(`^\+?(\d*[.,]?\d+(?:e\+?\d+)?)\.?\s*(ms|[smhd])?`)
	rateForm  = regexp.MustCompile(`^(\d+)\s*/\s*(\d*\.?\d*)\s*([smhd])?`)
	units     = map[string]time.Duration{
		"": time.Second, "ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// Delay returns the gap between requests that a Crawl-delay or Request-rate line asks for, or zero.
func Delay(line Line) time.Duration {
	value := strings.ToLower(line.Value)
	switch line.Key {
	case CrawlDelay:
		if m := delayForm.FindStringSubmatch(value); m != nil {
			return duration(number(m[1]), m[2])
		}
	case RequestRate:
		if m := rateForm.FindStringSubmatch(value); m != nil && number(m[1]) > 0 {
			if m[2] == "" {
				m[2] = "1"
			}
			return duration(number(m[2])/number(m[1]), m[3])
		}
	}
	return 0
}

// number reads what the forms above have matched. One that is too large is infinite.
func number(text string) float64 {
	n, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return n
}

func duration(n float64, unit string) time.Duration {
	if length := n * float64(units[unit]); length < float64(longestDelay) {
		return time.Duration(length)
	}
	return longestDelay
}
