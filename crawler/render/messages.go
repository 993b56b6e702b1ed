package render

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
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
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name == "User-Agent" || name == "Accept-Encoding" || strings.HasPrefix(name, "Sec-Ch-")
	})
	var body []byte
	for _, part := range request.PostDataEntries {
		body = append(body, part.Bytes...)
	}
	return rendering.Request{Method: request.Method, URL: request.URL, Header: header, Body: body}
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

// permission answers a preflight with yes, which saves the site a request. The browser still checks the reply to the call itself.
func permission(request rendering.Request) rendering.Response {
	return rendering.Response{Status: http.StatusNoContent, Header: http.Header{
		"Access-Control-Allow-Origin":      request.Header["Origin"],
		"Access-Control-Allow-Methods":     request.Header["Access-Control-Request-Method"],
		"Access-Control-Allow-Headers":     request.Header["Access-Control-Request-Headers"],
		"Access-Control-Allow-Credentials": {"true"},
	}}
}

func fulfilment(id fetch.RequestID, response rendering.Response) fetch.FulfillRequestParams {
	var header []byte // in binary, since a cookie need not be UTF-8
	for name, values := range response.Header {
		if name == "Content-Encoding" || name == "Content-Length" || name == "Transfer-Encoding" {
			continue // The body is whole, and decompressed.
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
