package pgtest

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// An account is who the server runs as. Nil is the test's own user.
type account syscall.Credential

// ownerFor gives the folder to the postgres user if the test runs as root, which the server refuses to be.
func ownerFor(folder string) (*account, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		return nil, fmt.Errorf("the server cannot run as root: install the postgresql package, which adds its user: %w", err)
	}
	// Both are numbers on Linux.
	uid, _ := strconv.Atoi(owner.Uid)
	gid, _ := strconv.Atoi(owner.Gid)
	return &account{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(folder, uid, gid)
}

// attributes also ends the server if the test's process dies.
func (a *account) attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: (*syscall.Credential)(a), Pdeathsig: syscall.SIGQUIT}
}
