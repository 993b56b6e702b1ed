package render

import (
	"os/exec"
	"syscall"

	"github.com/chromedp/chromedp"
)

// ownProcessGroup keeps Ctrl-C from the browser, so that the pages in work can finish. It still dies with this process.
var ownProcessGroup = chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
})
