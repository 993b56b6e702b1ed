package render

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

// sandbox takes from a page, and from its frames, forms, dialogs, new windows, downloads and the opening of other programs.
const sandbox = "sandbox allow-scripts allow-same-origin"

func headerOf(request *network.Request) http.Header {
	header := http.Header{}
	for name, value := range request.Headers {
		header.Set(name, fmt.Sprint(value))
	}
	return header
}

// requestOf leaves out what says who asks, and how the reply may travel. The crawler decides those.
func requestOf(request *network.Request) rendering.Request {
	header := headerOf(request)
	anonymous := !strings.Contains(header.Get("Cookie"), markerName+"=")
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name == "Cookie" || name == "User-Agent" || name == "Accept-Encoding" || strings.HasPrefix(name, "Sec-Ch-")
	})
	var body []byte
	for _, part := range request.PostDataEntries {
		body = append(body, part.Bytes...)
	}
	return rendering.Request{Method: request.Method, URL: request.URL, Header: header, Body: body, Anonymous: anonymous}
}

// document makes the browser show a reply, whatever its status and however sloppy its type: the crawler has judged those.
func document(response rendering.Response) rendering.Response {
	header := http.Header{}
	maps.Copy(header, response.Header.Clone())
	header.Del("Content-Disposition")
	header.Add("Content-Security-Policy", sandbox)
	contentType := strings.ToLower(header.Get("Content-Type"))
	if !strings.HasPrefix(contentType, "application/xhtml+xml") {
		_, parameters, _ := strings.Cut(contentType, ";")
		header.Set("Content-Type", "text/html;"+parameters)
	}
	return rendering.Response{Status: http.StatusOK, Header: header, Body: response.Body}
}

// withheld are the headers of a reply that the browser does not get.
var withheld = []string{
	"Content-Encoding", "Content-Length", "Transfer-Encoding", // The body is whole, and decompressed.
	"Set-Cookie", "Clear-Site-Data", // The crawl's jar keeps the cookies.
	"Speculation-Rules", // The request for them looks like that for a worker's script.
}

func fulfilment(id fetch.RequestID, response rendering.Response) fetch.FulfillRequestParams {
	var header []byte // in binary, since a value need not be UTF-8
	for name, values := range response.Header {
		if slices.Contains(withheld, name) {
			continue
		}
		for _, value := range values {
			header = fmt.Appendf(header, "%s: %s\x00", name, value)
		}
	}
	return fetch.FulfillRequestParams{
		RequestID:             id,
		ResponseCode:          int64(response.Status),
		ResponsePhrase:        cmp.Or(http.StatusText(response.Status), "Unknown"),
		BinaryResponseHeaders: header,
		Body:                  response.Body,
	}
}
