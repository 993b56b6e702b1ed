package logs

import (
	"slices"
	"time"
)

// mostStarts is how many requests' times a tally keeps, in eight bytes each.
const mostStarts = 4 << 20

// A start is when a request began, in microseconds, doubled. It is odd if the log has only whole seconds.
type start int64

func startOf(req request) start {
	s := start(req.time.Add(-req.took).UnixMicro()) << 1
	if req.time.Nanosecond() == 0 {
		s |= 1
	}
	return s
}

// A timeline holds one bot's requests, so that they can be put in order whichever logs they came from.
type timeline struct {
	delay  time.Duration
	starts []start
	// gaps counts the pairs of requests that the log's precision can judge, and tooSoon those that broke the delay.
	gaps, tooSoon int
	// The requests from first to last have been counted and forgotten. partial is set if another then fell among them.
	first, last start
	partial     bool
}

func (l *timeline) add(s start) {
	l.starts = append(l.starts, s)
	l.partial = l.partial || l.first <= s && s < l.last
}

// count returns gaps and tooSoon, with the requests that are still kept.
func (l *timeline) count() (gaps, tooSoon int) {
	gaps, tooSoon = l.gaps, l.tooSoon
	slices.Sort(l.starts)
	for i := 1; i < len(l.starts); i++ {
		a, b := l.starts[i-1], l.starts[i]
		// Whole seconds can make a gap look up to a second shorter. Finer times still vary with the network.
		doubt := min(l.delay/10, time.Second)
		if a&b&1 == 1 {
			doubt = time.Second
		}
		if doubt > l.delay {
			continue
		}
		gaps++
		if int64(b>>1-a>>1) <= (l.delay - doubt).Microseconds() {
			tooSoon++
		}
	}
	return gaps, tooSoon
}

// forget counts the requests, and keeps only the latest. That can hide a short gap, but cannot make one.
func (l *timeline) forget() {
	l.gaps, l.tooSoon = l.count()
	first, last := l.starts[0], l.starts[len(l.starts)-1]
	if l.last != 0 {
		first = min(first, l.first)
	}
	l.first, l.last, l.starts = first, max(last, l.last), []start{last}
}

// timelines share one budget.
type timelines struct {
	all          []*timeline
	kept, budget int
}

func (t *timelines) newTimeline(delay time.Duration) *timeline {
	l := &timeline{delay: delay}
	t.all = append(t.all, l)
	return l
}

func (t *timelines) add(l *timeline, req request) {
	if l.delay == 0 || req.time.IsZero() {
		return
	}
	l.add(startOf(req))
	if t.kept++; t.kept > t.budget {
		longest := slices.MaxFunc(t.all, func(a, b *timeline) int { return len(a.starts) - len(b.starts) })
		t.kept -= len(longest.starts) - 1
		longest.forget()
	}
}
