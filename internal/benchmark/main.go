//go:build linux

// Command benchmark runs mannerbot, plain colly and bare net/http over the same sites on loopback, one after another.
// It needs Linux, where all of 127.0.0.0/8 is loopback. Run it from the module's root:
//
//	go run ./internal/benchmark -workload speed
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A workload is a number of like sites.
type workload struct {
	hosts, pages   int
	paragraphs     int // after each link
	delay, latency time.Duration
	folder         string // if set, each site is these files
}

var workloads = map[string]workload{
	"speed":  {hosts: 20, pages: 1000, paragraphs: 2},
	"pace":   {hosts: 500, pages: 20, delay: time.Second, latency: 50 * time.Millisecond},
	"memory": {hosts: 50, pages: 2000},
}

type result struct {
	name        string
	wall, cpu   time.Duration
	peakMiB     float64
	score       score
	pagesPerSec float64
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && peers[os.Args[1]] != nil {
		peers[os.Args[1]](os.Args[2:])
		return
	}
	name := flag.String("workload", "speed", "speed, pace or memory")
	pages := flag.Int("pages", 0, "pages on each host, instead of the workload's")
	folder := flag.String("site", "", "serve the files of this `folder` on four hosts, instead of generated pages")
	crawlers := flag.String("crawlers", "mannerbot,colly,floor", "which to run")
	rounds := flag.Int("rounds", 3, "runs of each; the one with the median time is shown")
	chart := flag.String("chart", "", "also draw pages a second into this SVG `file`")
	flag.Parse()
	load, ok := workloads[*name]
	if !ok || *rounds < 1 {
		log.Fatal("choose the workload speed, pace or memory, and at least one round")
	}
	if *pages > 0 {
		load.pages = *pages
	}
	if *folder != "" {
		load = workload{hosts: 4, folder: *folder}
	}
	results, err := race(load, strings.Split(*crawlers, ","), *rounds)
	if err == nil && *chart != "" {
		err = os.WriteFile(*chart, drawChart(results), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func race(load workload, names []string, rounds int) (results []result, err error) {
	scratch, err := os.MkdirTemp("", "benchmark-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	program := filepath.Join(scratch, "mannerbot")
	if out, err := exec.Command("go", "build", "-o", program, "./cmd/mannerbot").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	fmt.Printf("%-10s %8s %8s %9s %12s %9s %10s %9s\n", "", "pages", "seconds", "pages/s", "CPU µs/page", "peak MiB", "forbidden", "too soon")
	for _, name := range names {
		var runs []result
		for round := range rounds {
			command := []string{"/proc/self/exe", name}
			if name == "mannerbot" {
				files := filepath.Join(scratch, fmt.Sprint(round))
				command = []string{program, "crawl", "-q", "--delay", "0s", "--per-host", fmt.Sprint(perHost), "--state", files + ".db", "--out", files + ".jsonl"}
			} else if peers[name] == nil {
				return nil, fmt.Errorf("there is no crawler %q: choose from mannerbot, colly and floor", name)
			}
			r, err := measure(load, name, command)
			if err != nil {
				return nil, err
			}
			runs = append(runs, r)
		}
		slices.SortFunc(runs, func(a, b result) int { return int(a.wall - b.wall) })
		r := runs[rounds/2]
		fmt.Printf("%-10s %8d %8.1f %9.0f %12d %9.0f %10d %9d\n", name, r.score.pages, r.wall.Seconds(), r.pagesPerSec,
			r.cpu.Microseconds()/int64(max(r.score.pages, 1)), r.peakMiB, r.score.forbidden, r.score.tooSoon)
		results = append(results, r)
	}
	return results, nil
}

func measure(load workload, name string, command []string) (result, error) {
	sites, err := serve(load)
	if err != nil {
		return result{}, err
	}
	defer sites.close()
	cmd := exec.Command(command[0], append(command[1:], sites.seeds...)...)
	cmd.Stderr = os.Stderr
	if name == "floor" {
		cmd.Stdin = strings.NewReader(strings.Join(sites.paths, "\n"))
	}
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return result{}, fmt.Errorf("%s: %w", name, err)
	}
	r := result{name: name, wall: time.Since(began), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), score: sites.total()}
	r.peakMiB, r.pagesPerSec = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, float64(r.score.pages)/r.wall.Seconds()
	return r, nil
}
