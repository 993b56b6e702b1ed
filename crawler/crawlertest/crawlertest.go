// Package crawlertest helps to test a bot: a callback on a page from a string, and a whole crawl on a site that needs no socket.
package crawlertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/scan"
)

// Page returns what a callback gets when the reply to a request has that body. The request needs only an absolute URL.
// The media type is HTML if the body starts with a tag, and JSON if it is valid JSON.
// Page panics if the request's Data cannot be stored.
func Page(request crawler.Request, body string) *crawler.Page {
	header := http.Header{"Content-Type": {contentTypeOf(body)}}
	page := &crawler.Page{Record: crawler.Record{
		URL: request.URL, Label: request.Label, Outcome: crawler.Fetched, Status: http.StatusOK,
		ContentType: scan.MediaType(header, nil), Bytes: len(body), Header: header, Body: []byte(body),
	}}
	if scan.IsHTML(page.ContentType) {
		var document scan.Document
		document.Read(page.Body)
		page.Title = document.Title
	}
	if request.Data != nil {
		data, err := json.Marshal(request.Data)
		if err != nil {
			panic(fmt.Sprint("crawlertest: the request's Data cannot be stored: ", err))
		}
		page.Data = data
	}
	return page
}

func contentTypeOf(body string) string {
	switch start := strings.TrimSpace(body); {
	case strings.HasPrefix(start, "<") && !strings.HasPrefix(start, "<?xml"):
		return "text/html; charset=utf-8"
	case json.Valid([]byte(body)):
		return "application/json"
	}
	return http.DetectContentType([]byte(body))
}

// A Site is a Transport for a Crawler. It maps each path, with its query, to a body whose media type is guessed as in [Page].
// It answers for every host and method, and with 404 for any other path. A key that is a whole URL is for that host alone.
type Site map[string]string

// RoundTrip implements [http.RoundTripper].
func (s Site) RoundTrip(request *http.Request) (*http.Response, error) {
	return Serve(http.HandlerFunc(s.serve)).RoundTrip(request)
}

func (s Site) serve(w http.ResponseWriter, request *http.Request) {
	for _, key := range []string{request.URL.String(), request.URL.RequestURI()} {
		if body, ok := s[key]; ok {
			w.Header().Set("Content-Type", contentTypeOf(body))
			_, _ = io.WriteString(w, body) // It goes to memory.
			return
		}
	}
	http.NotFound(w, request)
}

// Serve returns a Transport that has a handler answer for every host. It suits a site with forms, cookies or faults.
func Serve(handler http.Handler) http.RoundTripper { return server{handler} }

type server struct{ handler http.Handler }

func (s server) RoundTrip(request *http.Request) (*http.Response, error) {
	received := request.Clone(request.Context())
	received.Host, received.RequestURI = cmp.Or(request.Host, request.URL.Host), request.URL.RequestURI()
	if received.Body == nil {
		received.Body = http.NoBody
	}
	defer received.Body.Close()
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, received)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	response := recorder.Result()
	response.Request = request
	return response, nil
}
