// Package fault puts the failure of a request into plain words.
package fault

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"

	"github.com/mannerbot/mannerbot/internal/guard"
)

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
			return "the host name " + dns.Name + " does not resolve", true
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
	return err.Error(), errors.Is(err, guard.ErrPrivate)
}
