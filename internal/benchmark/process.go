//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const poll = 10 * time.Millisecond

// runProcess measures a command's time, CPU and memory. It calls meanwhile at each poll.
func runProcess(cmd *exec.Cmd, meanwhile func()) (r result, err error) {
	cmd.Stderr = os.Stderr
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			r.wall = time.Since(began)
			r.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() + orphansCPU()
			return r, err
		case <-time.After(poll):
			r.peakMiB = max(r.peakMiB, peakMiB(cmd.Process.Pid))
			meanwhile()
		}
	}
}

// peakMiB returns 0 for a process that has ended. The peak that wait reports would include its parent's.
func peakMiB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kib float64
	_, _ = fmt.Sscan(string(peak), &kib)
	return kib / 1024
}

// orphansCPU waits for the processes that a crawler left, as a browser does, and returns their CPU time.
func orphansCPU() (cpu time.Duration) {
	for {
		var usage syscall.Rusage
		_, err := syscall.Wait4(-1, nil, 0, &usage)
		if errors.Is(err, syscall.ECHILD) {
			return cpu
		}
		cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
}
