package fault

import (
	"errors"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/guard"
)

func TestAFailureIsToldByItsTypeAlone(t *testing.T) {
	noName := &net.DNSError{Name: "chunk.test", IsNotFound: true}
	dial := func(op string, cause error) error { return &net.OpError{Op: op, Err: cause} }
	for _, c := range []struct {
		err                       error
		words                     string
		lasting, unsent, isNoHost bool
	}{
		{new(guard.Guard).Check("trailer.localhost", false), "trailer.localhost is a loopback address", true, true, false},
		{dial("dial", new(guard.Guard).Check("10.0.0.1", false)), "10.0.0.1 is a private address", true, true, false},
		{noName, "the host name chunk.test does not resolve", true, true, true},
		{dial("proxyconnect", noName), "the proxy cannot be reached", false, true, false},
		{dial("dial", os.NewSyscallError("connect", refusals[0])), "the server refuses", false, true, false},
		{dial("read", os.NewSyscallError("read", resets[0])), "the server hung up", false, false, false},
		{errors.New("a trailer that does not resolve"), "a trailer that", false, false, false},
	} {
		err := &url.Error{Op: "Get", URL: "http://a.test/", Err: c.err}
		why, lasting := Describe(err)
		if !strings.HasPrefix(why, c.words) || lasting != c.lasting || IsBeforeSending(err) != c.unsent || IsNoSuchHost(err) != c.isNoHost {
			t.Errorf("%v: %q, lasting %t, unsent %t, no such host %t", c.err, why, lasting, IsBeforeSending(err), IsNoSuchHost(err))
		}
	}
}
