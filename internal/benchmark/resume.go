//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// resume kills one crawl at nine tenths of its pages, has it go on, and then runs it once more when it is finished.
func resume(load workload, program, scratch string) error {
	sites, err := serve(load)
	if err != nil {
		return err
	}
	defer sites.close()
	files := filepath.Join(scratch, "resumed")
	command := slices.Concat(commandFor("mannerbot", program, files), sites.seeds)
	fmt.Printf("%-10s %9s %8s %9s %22s\n", "", "pages", "seconds", "peak MiB", "first new page after")
	for _, run := range []struct {
		name   string
		killAt int
	}{{"killed", load.hosts * load.pages / 10 * 9}, {"resumed", 0}, {"finished", 0}} {
		r, first, err := watch(command, sites, run.killAt)
		if err != nil {
			return fmt.Errorf("%s: %w", run.name, err)
		}
		fmt.Printf("%-10s %9d %8.1f %9.0f %22s\n", run.name, r.score.pages, r.wall.Seconds(), r.peakMiB, first.Round(poll))
	}
	state, err := os.Stat(files + ".db")
	if err != nil {
		return err
	}
	fmt.Printf("The state has %d bytes a page.\n", state.Size()/int64(max(sites.total().pages, 1)))
	return nil
}

// watch runs a command, and kills it once the sites have served killAt pages, unless that is zero.
// It also returns how long the first new page took to be requested.
func watch(command []string, sites *sites, killAt int) (r result, first time.Duration, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	began, before, killed := time.Now(), sites.total().pages, false
	r, err = runProcess(cmd, func() {
		pages := sites.total().pages
		if first == 0 && pages > before {
			first = time.Since(began)
		}
		if killAt > 0 && pages >= killAt && !killed {
			killed = cmd.Process.Kill() == nil
		}
	})
	if killed {
		err = nil
	}
	r.score = sites.total()
	return r, first, err
}
