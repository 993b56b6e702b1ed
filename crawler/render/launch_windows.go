package render

import (
	"os"
	"os/exec"
	"syscall"
)

// An account is never needed here: the sandbox works for an administrator too.
type account struct{}

func unprivilegedUser() *account { return nil }

func makeFolder(*account) (string, error) { return os.MkdirTemp("", folderPrefix) }

// detach keeps Ctrl-C from the browser, so that the pages in work can finish. It ends with this process, when its pipe closes.
func detach(cmd *exec.Cmd, _ *account, _ string) {
	if cmd.SysProcAttr == nil { // If it is set, it holds the pipe.
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}
