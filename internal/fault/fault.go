// Package fault puts the failure of a request into plain words.
package fault

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/mannerbot/mannerbot/internal/guard"
)

// unreadable has net/http's words for the replies that it refuses to parse, which have no types of their own.
var unreadable = []struct{ text, why string }{
	{"malformed HTTP status code", "its first line has no valid status"},
	{"malformed HTTP", "it does not start as HTTP does"},
	{"malformed MIME header", "one of its header lines is not a name, a colon and a value"},
	{"multiple Content-Length", "it gives two different lengths"},
	{"Content-Length", "its length is not a number"},
	{"transfer encoding", "its Transfer-Encoding is not the one that HTTP has, chunked"},
	{"chunk", "its body says that it comes in chunks, and does not"},
	{"trailer", "the headers after its body are broken"},
	{"headers exceeded", "its headers are larger than 1 MiB"},
	{"header list larger", "its headers are larger than 1 MiB"},
	{"too many 1xx", "it has interim answers without end"},
	{"stream error", "the server broke off its HTTP/2 stream"},
	{"GOAWAY", "the server closed its HTTP/2 connection"},
	{"connection error", "the server breaks the rules of HTTP/2"},
}

// IsBeforeSending reports whether a request failed before any of it could reach the server.
func IsBeforeSending(err error) bool {
	dial, isNetwork := errors.AsType[*net.OpError](err)
	_, lasting := Describe(err)
	_, isLookup := errors.AsType[*net.DNSError](err)
	return lasting || isLookup || isNetwork && (dial.Op == "dial" || dial.Op == "proxyconnect")
}

// IsUnknownHost reports whether words from Describe say that there is no such host name.
func IsUnknownHost(why string) bool { return strings.HasSuffix(why, noSuchName) }

const noSuchName = " does not resolve"

// Describe says in a clause why a request failed, and whether trying again soon is pointless.
func Describe(err error) (why string, lasting bool) {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok {
		switch {
		case dial.Op == "proxyconnect":
			return "the proxy cannot be reached: " + dial.Err.Error(), false
		case errors.Is(err, guard.ErrPrivate):
			err = dial.Err
		}
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		if dns.IsNotFound {
			return "the host name " + dns.Name + noSuchName, true
		}
		return "the host name " + dns.Name + " could not be looked up: " + dns.Err, false
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the site's certificate is not valid: " + certificate.Err.Error(), true
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "the server does not speak HTTPS: try http://", true
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the server refuses the connection", false
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, io.EOF):
		return "the server hung up without an answer", false
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the reply was cut short", false
	}
	for _, refusal := range unreadable {
		if strings.Contains(err.Error(), refusal.text) {
			return "the reply cannot be read: " + refusal.why, false
		}
	}
	return err.Error(), errors.Is(err, guard.ErrPrivate)
}
