//go:build unix

package render

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// nobody is the user and the group that own nothing.
const nobody = 65534

type account = syscall.Credential

// unprivilegedUser returns the user to run the browser as, or nil for this process's own. The sandbox does not start for root.
func unprivilegedUser() *account {
	if os.Geteuid() != 0 {
		return nil
	}
	return &account{Uid: nobody, Gid: nobody}
}

// makeFolder makes a temporary folder that is the user's alone.
func makeFolder(user *account) (string, error) {
	if user == nil {
		return os.MkdirTemp("", folderPrefix)
	}
	parent := os.TempDir()
	if !isOpenToAll(parent) {
		parent = "/tmp"
	}
	folder, err := os.MkdirTemp(parent, folderPrefix)
	if err != nil {
		return "", err
	}
	if err := os.Chown(folder, int(user.Uid), int(user.Gid)); err != nil {
		return "", errors.Join(err, os.Remove(folder))
	}
	return folder, nil
}

// isOpenToAll reports whether every user can reach what is in a folder.
func isOpenToAll(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && filepath.IsAbs(folder) && info.Mode()&0o001 != 0 && (folder == "/" || isOpenToAll(filepath.Dir(folder)))
}

// detach keeps Ctrl-C from the browser, so that the pages in work can finish. Another user gets the folder as its home.
func detach(cmd *exec.Cmd, user *account, folder string) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: user}
	dieWithParent(cmd.SysProcAttr)
	if user == nil {
		return
	}
	cmd.Dir = folder
	for _, name := range []string{"HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"} {
		cmd.Env = append(cmd.Env, name+"="+folder)
	}
}
