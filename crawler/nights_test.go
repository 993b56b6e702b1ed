package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// A season plays random nights on a store, beside a model of what the site has answered and a consumer of the changes.
type season struct {
	t      *testing.T
	random *rand.Rand
	store  frontier.Store

	// versions has each page's number of edits, or is negative while it is deleted. fault is tonight's answer to every page, if any.
	versions map[string]int
	fault    string
	// answers has what each page answered last in this refresh: a fault, or its text.
	answers map[string]string
	// copies is what the state should hold, excused the pages refused on an ordinary night, and consumer what the changes have built.
	copies, consumer map[string]string
	excused          map[string]bool
	// judged has the pages whose answers a killed run has already taken for an outage.
	judged map[string]bool
	// isUnwritten is set while a refresh is whole, but not written.
	isUnwritten, wasKilled bool
}

const notice = "Back soon"

var (
	seasonPages  = append(series("/%d", 9), "/")
	seasonFaults = map[string]route{
		"404": status(404), "403": status(403), "login": status(302, "Location", "http://b.test/login"),
		"noindex": html("<meta name=robots content=noindex>Closed"), notice: html("<title>Maintenance</title>" + notice),
	}
	errFull = errors.New("the disk is full")
)

func (s *season) serve(r *http.Request) answer {
	path, said := r.URL.Path, s.fault
	switch {
	case said != "":
	case s.versions[path] < 0:
		said = "404"
	default:
		said = fmt.Sprint(prose, " ", path, " ", s.versions[path])
	}
	s.answers[path] = said
	delete(s.judged, path)
	if fault := seasonFaults[said]; fault != nil {
		return fault(r)
	}
	etag := fmt.Sprintf(`"%d"`, s.versions[path])
	if r.Header.Get("If-None-Match") == etag {
		return answer{status: http.StatusNotModified}
	}
	return html("<title>"+path+"</title><main>"+said+"</main><nav>"+links(seasonPages...)(r).body, "ETag", etag)(r)
}

// A doomedStore dies after a number of writes.
type doomedStore struct {
	mortalStore
	writes atomic.Int64
}

func (s *doomedStore) Commit(ctx context.Context, updates []frontier.Update) (frontier.Receipt, error) {
	s.dead.Store(s.dead.Load() || s.writes.Add(-1) == 0)
	return s.mortalStore.Commit(ctx, updates)
}

// run is one night's run. It reports whether that went through.
func (s *season) run(c crawler.Crawler, killAfter int, isFull bool) bool {
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	store, w, changes := &doomedStore{mortalStore: mortalStore{Store: s.store}}, newWeb(nil), map[string]string{}
	// Half of the kills come at a request, and the others as the refresh is begun, settled or finished.
	if killAfter > len(seasonPages) {
		store.writes.Store(int64(killAfter-len(seasonPages)+1) / 2)
	}
	for _, path := range seasonPages {
		w.routes[site+path] = func(r *http.Request) answer {
			if killAfter--; killAfter == 0 {
				store.dead.Store(true)
				kill()
			}
			return s.serve(r)
		}
	}
	c.Store, c.Transport, c.Delay, c.Lease = store, w, -1, time.Second
	c.OnRecord = func(_ context.Context, r crawler.Record) error {
		if !c.Refresh || r.Change == crawler.New || r.Change == crawler.Changed || r.Change == crawler.Gone {
			changes[strings.TrimPrefix(r.URL, site)] = r.Text
		}
		return nil
	}
	c.OnRecap = c.OnRecord
	c.OnFinish = func(context.Context, *crawler.Summary, error) error {
		if isFull || store.dead.Load() {
			return errFull
		}
		maps.Copy(s.consumer, changes)
		return nil
	}
	_, err := c.Run(ctx, site)
	s.wasKilled = store.dead.Load()
	if err != nil && !s.wasKilled && !errors.Is(err, errFull) && !errors.Is(err, crawler.ErrNothingFetched) {
		s.t.Fatal(err)
	}
	return !s.wasKilled && !isFull
}

// expected returns what the state should hold if the refresh ended now, by the rules of the manual.
func (s *season) expected() (copies map[string]string, isOutage bool) {
	good, harmed, notices := 0, 0, 0
	for path, said := range s.answers {
		isRefused := said == "403" || said == "login"
		switch {
		case s.copies[path] == "" || isRefused && s.excused[path]:
			continue
		case said == notice && s.copies[path] != notice:
			notices++
		case said != notice && seasonFaults[said] != nil:
			harmed++
		}
		good++
	}
	if notices > 1 {
		harmed += notices
	}
	copies, isOutage = maps.Clone(s.copies), harmed >= 3 && 2*harmed > good
	for path, said := range s.answers {
		switch isKept := isOutage || s.judged[path]; {
		case seasonFaults[said] == nil || said == notice && !isKept:
			copies[path] = said
		case !isKept && (said == "404" || said == "noindex"):
			copies[path] = ""
		}
	}
	return copies, isOutage
}

func (s *season) stored() map[string]string {
	texts := map[string]string{}
	for record, err := range crawler.Records(s.t.Context(), s.store, false) {
		if err != nil {
			s.t.Fatal(err)
		}
		texts[strings.TrimPrefix(record.URL, site)] = record.Text
	}
	return texts
}

func (s *season) night(number int) {
	for range s.random.IntN(4) {
		s.versions[seasonPages[s.random.IntN(9)]] = number
	}
	if s.random.IntN(3) == 0 {
		s.versions[seasonPages[s.random.IntN(9)]] = -1
	}
	// After a kill the site stays as it was, or recovers: a fault that begins midway is no outage by any count.
	if !s.wasKilled || s.random.IntN(2) == 0 {
		s.fault = ""
	}
	if !s.wasKilled && s.random.IntN(3) == 0 {
		s.fault = []string{"404", "403", "login", "noindex", notice}[s.random.IntN(5)]
	}
	c := crawler.Crawler{Refresh: true, Header: http.Header{"Authorization": {"secret"}}, Unset: []string{"Exclude"}}
	killAfter, isFull := 0, false
	switch hazard := s.random.IntN(8); {
	case hazard == 0:
		c.Store, c.Header = s.store, nil
		if _, err := c.Run(s.t.Context()); !errors.Is(err, crawler.ErrSettings) {
			s.t.Fatalf("without its header the run ends with %v", err)
		}
		return
	case s.wasKilled || s.isUnwritten:
	case hazard == 1:
		c.Exclude = []*regexp.Regexp{regexp.MustCompile("/[12]")}
	case hazard == 2:
		isFull = true
	case hazard <= 4:
		killAfter = 1 + s.random.IntN(2*len(seasonPages))
	}
	before := s.stored()
	isDone := s.run(c, killAfter, isFull)
	s.check(number, before, isDone)
}

func (s *season) check(night int, before map[string]string, isDone bool) {
	want, isOutage := s.expected()
	for path, text := range s.stored() {
		// A run that was killed may have stored any part of what it had learnt.
		isPartial := s.wasKilled && (text == before[path] || seasonFaults[text] == nil && text == s.answers[path])
		if text != want[path] && !isPartial || s.wasKilled && len(s.answers) < len(seasonPages) && text == "" && before[path] != "" {
			s.t.Fatalf("night %d: %s has %q, want %q; the answers were %q", night, path, text, want[path], s.answers)
		}
	}
	s.isUnwritten = !isDone
	if !isDone {
		for path := range s.answers {
			s.judged[path] = isOutage
		}
		return
	}
	if !maps.Equal(s.consumer, want) {
		s.t.Fatalf("night %d: the changes have built\n%q, want\n%q", night, s.consumer, want)
	}
	for path, said := range s.answers {
		s.excused[path] = (said == "403" || said == "login") && (s.excused[path] || !isOutage && !s.judged[path])
	}
	s.copies, s.answers, s.judged = want, map[string]string{}, map[string]bool{}
}

func playSeason(t *testing.T, store frontier.Store, seed uint64, nights int) {
	s := &season{
		t: t, random: rand.New(rand.NewPCG(seed, 21)), store: store, versions: map[string]int{}, judged: map[string]bool{},
		answers: map[string]string{}, copies: map[string]string{}, consumer: map[string]string{}, excused: map[string]bool{},
	}
	// Later nights leave out the text, as a crontab may.
	s.check(0, nil, s.run(crawler.Crawler{Text: crawler.PlainText, Header: http.Header{"Authorization": {"secret"}}}, 0, false))
	for night := range nights {
		time.Sleep(2 * time.Millisecond)
		s.night(night + 1)
	}
}

func TestRandomNights(t *testing.T) {
	t.Parallel()
	for seed := range uint64(25) {
		virtual(t, fmt.Sprint("on virtual time/", seed), func(t *testing.T) { playSeason(t, &frontier.Memory{}, seed, 30) })
	}
	runOnEachStore(t, storeTests{"on the clock": func(t *testing.T, store frontier.Store) { playSeason(t, store, 100, 20) }})
}
