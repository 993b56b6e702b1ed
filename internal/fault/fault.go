// Package fault tells the failures of a request apart by their types, and puts them into plain words.
package fault

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"

	"github.com/mannerbot/mannerbot/internal/guard"
)

// IsBeforeSending reports whether a request failed before any of it could reach the server.
func IsBeforeSending(err error) bool {
	_, isLookup := errors.AsType[*net.DNSError](err)
	return IsLasting(err) || isLookup || IsDial(err)
}

// IsLasting reports whether there is a failure, and trying again soon is pointless.
func IsLasting(err error) bool {
	if err == nil {
		return false
	}
	_, lasting := Describe(err)
	return lasting
}

// IsDial reports whether no connection could be made, to the server or to its proxy.
func IsDial(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect")
}

// IsShortage reports whether this machine has run out of open files or of memory.
func IsShortage(err error) bool { return isAny(err, shortages) }

// IsNoSuchHost reports whether a request failed because its host name does not exist.
func IsNoSuchHost(err error) bool {
	lookup, ok := errors.AsType[*net.DNSError](err)
	return ok && lookup.IsNotFound && !isProxyDown(err)
}

// Describe says in a clause why a request failed, and whether trying again soon is pointless.
// A failure that has no type of its own keeps net/http's words.
func Describe(err error) (why string, lasting bool) {
	if plain, ok := errors.AsType[described](err); ok {
		return err.Error(), IsLasting(plain.cause)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if isProxyDown(err) {
		failure, _ := errors.AsType[*net.OpError](err)
		return "the proxy cannot be reached: " + failure.Err.Error(), false
	}
	if private, ok := errors.AsType[*guard.PrivateError](err); ok {
		return private.Error(), true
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
	if _, ok := errors.AsType[textproto.ProtocolError](err); ok {
		return "the reply cannot be read: one of its header lines is not a name, a colon and a value", false
	}
	switch {
	case isAny(err, refusals):
		return "the server refuses the connection", false
	case isAny(err, resets), errors.Is(err, io.EOF):
		return "the server hung up without an answer", false
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the reply was cut short", false
	}
	return err.Error(), false
}

// Plain returns an error in the words of [Describe], which still unwraps to its cause.
func Plain(err error) error {
	why, _ := Describe(err)
	return described{why, err}
}

type described struct {
	why   string
	cause error
}

func (d described) Error() string { return d.why }
func (d described) Unwrap() error { return d.cause }

func isProxyDown(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "proxyconnect"
}

func isAny(err error, targets []error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
