//go:build !linux

package pgtest

import (
	"errors"
	"os"
	"syscall"
)

// An account is who the server runs as: here, always the test's own user.
type account struct{}

func ownerFor(string) (*account, error) {
	if os.Geteuid() == 0 {
		return nil, errors.New("the server cannot run as root: run the tests as another user")
	}
	return nil, nil
}

func (*account) attributes() *syscall.SysProcAttr { return nil }
