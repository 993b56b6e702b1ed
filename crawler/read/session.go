package read

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

const maxRedirects = 10

var errRedirects = fmt.Errorf("there are more than %d redirects in a row", maxRedirects)

// A StatusError is a reply that is neither content nor a redirect.
type StatusError struct {
	URL    string
	Status int
}

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprint(e.URL, " answers ", e.Status, " ", http.StatusText(e.Status)))
}

// A session is the requests of one call, which share their cookies.
type session struct {
	*Reader
	seed weburl.URL
	// route is the seed's fragment, if that names a page of a single-page application.
	route     string
	agent     robots.Agent
	userAgent string
	jar       *cookies.Jar
	// reloads counts how often a page has had itself requested again.
	reloads int
}

func (r *Reader) newSession(url string) (*session, error) {
	seed, urlErr := weburl.Typed(url)
	agent, userAgent, err := r.Gate.Identity()
	s := &session{Reader: r, seed: seed, route: rendering.Route(url), agent: agent, userAgent: userAgent, jar: cookies.NewJar()}
	return s, errors.Join(urlErr, err)
}

// A reply is content, at the end of its redirects.
type reply struct {
	url  weburl.URL
	time time.Time
	response
	scan.Reply
}

// get follows redirects. From is the page that named the URL, or empty for the user's own. A limit of zero is the Gate's.
func (s *session) get(ctx context.Context, url, from weburl.URL, limit int64) (*reply, error) {
	// A redirect that looks like one to a login may only fetch a cookie, and come back.
	var turnedAway weburl.URL
	for range maxRedirects + 1 {
		answer, err := s.send(ctx, request{method: http.MethodGet, url: url, from: from, limit: limit})
		if err != nil {
			return nil, err
		}
		if url == turnedAway {
			turnedAway = ""
		}
		if login.RefusalIn(url, answer.status, answer.header, answer.body).IsSure {
			turnedAway = cmp.Or(turnedAway, url)
		}
		switch {
		case answer.status/100 == 2 && turnedAway != "":
			return nil, fmt.Errorf("%w at %s", ErrNeedsLogin, url)
		case answer.status/100 == 2 && !httpstatus.IsPart(answer.status, answer.header):
			now := time.Now().UTC().Truncate(time.Millisecond)
			return &reply{url, now, answer, scan.ReadReply(answer.header, answer.body)}, nil
		}
		target, err := url.Location(answer.header)
		if answer.status/100 != 3 || err != nil {
			return nil, &StatusError{string(url), answer.status}
		}
		url, from = target, url
	}
	return nil, errRedirects
}

type request struct {
	method    string
	url, from weburl.URL
	header    http.Header
	body      []byte
	limit     int64
	// anonymous keeps cookies from going and from being stored.
	anonymous bool
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func (s *session) send(ctx context.Context, r request) (response, error) {
	out, err := http.NewRequestWithContext(ctx, r.method, string(r.url), bytes.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	maps.Copy(out.Header, r.header)
	var jar http.CookieJar
	if !r.anonymous {
		jar = s.jar
	}
	if cookie := cookies.Header(jar, out.URL, out.Header.Get("Cookie")); cookie != "" {
		out.Header.Set("Cookie", cookie)
	}
	answer, err := s.Gate.Do(fetch.Request{Request: out, FromSite: r.from != "", MaxBytes: r.limit})
	if err != nil {
		return response{}, fault.Plain(err)
	}
	defer answer.Body.Close()
	cookies.Store(jar, out.URL, answer.Header["Set-Cookie"])
	body, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header, body}, err
}
