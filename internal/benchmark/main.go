//go:build linux

// Command benchmark runs mannerbot and its peers over the same sites on loopback, one after another.
// It needs Linux, where all of 127.0.0.0/8 is loopback. Run it from the module's root:
//
//	go run ./internal/benchmark -workload speed
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A workload is a number of like sites.
type workload struct {
	hosts, pages   int
	paragraphs     int // after each link
	delay, latency time.Duration
	folder         string // if set, each site is these files
	secure         bool   // TLS, HTTP/2 and gzip
	scripted       bool   // a page is empty until its script has fetched the content
	crawlers       string // those to run unless others are named
}

var workloads = map[string]workload{
	"speed":  {hosts: 20, pages: 1000, paragraphs: 2},
	"pace":   {hosts: 500, pages: 20, delay: time.Second, latency: 50 * time.Millisecond, crawlers: "mannerbot,default,colly,floor"},
	"memory": {hosts: 50, pages: 2000},
	"tls":    {hosts: 20, pages: 1000, paragraphs: 2, secure: true},
	"render": {hosts: tabs / perHost, pages: 100, paragraphs: 2, scripted: true, crawlers: "always,chromedp"},
	"auto":   {hosts: 20, pages: 1000, paragraphs: 2, crawlers: "mannerbot,auto"},
}

// modes are the ways to run mannerbot, each a command with its flags. Only the default delay also paces IP addresses.
var modes = map[string][]string{
	"mannerbot": {"crawl"},
	"default":   {"crawl", "--delay", "1s"},
	"markdown":  {"crawl", "--text", "markdown"},
	"always":    {"crawl", "--render", "always"},
	"auto":      {"crawl", "--render", "auto"},
	"audit":     {"audit", "--format", "html", "--fail-on", "never"},
}

const crawlerNames = "mannerbot, default, markdown, always, auto, audit, colly, floor or chromedp"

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
	name := flag.String("workload", "speed", "speed, tls, pace, memory, render or auto")
	pages := flag.Int("pages", 0, "pages on each host, instead of the workload's")
	folder := flag.String("site", "", "serve the files of this `folder` on four hosts, instead of generated pages")
	crawlers := flag.String("crawlers", "", "which to run, instead of the workload's: "+crawlerNames)
	rounds := flag.Int("rounds", 3, "runs of each; the one with the median time is shown")
	chart := flag.String("chart", "", "also draw pages a second into this SVG `file`")
	killed := flag.Bool("resume", false, "instead of a race, kill one crawl near its end and have it go on")
	flag.Parse()
	load, ok := workloads[*name]
	if !ok || *rounds < 1 {
		log.Fatal("choose the workload speed, tls, pace, memory, render or auto, and at least one round")
	}
	if *pages > 0 {
		load.pages = *pages
	}
	if *folder != "" {
		load = workload{hosts: 4, folder: *folder, secure: load.secure, crawlers: load.crawlers}
	}
	err := withProgram(func(program, scratch string) error {
		if *killed {
			return resume(load, program, scratch)
		}
		names := strings.Split(cmp.Or(*crawlers, load.crawlers, "mannerbot,colly,floor"), ",")
		results, err := race(load, names, *rounds, program, scratch)
		if err != nil || *chart == "" {
			return err
		}
		return os.WriteFile(*chart, drawChart(results), 0o666)
	})
	if err != nil {
		log.Fatal(err)
	}
}

// withProgram builds mannerbot in a scratch folder, which lasts as long as the work.
func withProgram(work func(program, scratch string) error) (err error) {
	scratch, err := os.MkdirTemp("", "benchmark-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	program := filepath.Join(scratch, "mannerbot")
	if out, err := exec.Command("go", "build", "-o", program, "./cmd/mannerbot").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return work(program, scratch)
}

func commandFor(mode, program, files string) []string {
	flags := []string{"-q", "--delay", "0s", "--per-host", fmt.Sprint(perHost), "--state", files + ".db", "--out", files + ".jsonl"}
	return slices.Concat([]string{program}, modes[mode][:1], flags, modes[mode][1:])
}

func race(load workload, names []string, rounds int, program, scratch string) (results []result, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil { // for orphansCPU
		return nil, err
	}
	fmt.Printf("%-10s %8s %8s %9s %12s %9s %10s %9s\n",
		"", "pages", "seconds", "pages/s", "CPU µs/page", "peak MiB", "forbidden", "too soon")
	for _, name := range names {
		var runs []result
		for round := range rounds {
			command := []string{"/proc/self/exe", name}
			if modes[name] != nil {
				files := filepath.Join(scratch, fmt.Sprint(name, round))
				command = commandFor(name, program, files)
			} else if peers[name] == nil {
				return nil, fmt.Errorf("there is no crawler %q: choose %s", name, crawlerNames)
			}
			r, err := measure(load, name, command, scratch)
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

func measure(load workload, name string, command []string, scratch string) (result, error) {
	sites, err := serve(load)
	if err != nil {
		return result{}, err
	}
	defer sites.close()
	cmd := exec.Command(command[0], append(command[1:], sites.seeds...)...)
	if peers[name] != nil {
		cmd.Stdin = strings.NewReader(strings.Join(sites.paths, "\n"))
	}
	if load.secure {
		roots := filepath.Join(scratch, "roots.pem")
		if err := os.WriteFile(roots, sites.certificate, 0o600); err != nil {
			return result{}, err
		}
		cmd.Env = append(os.Environ(), "SSL_CERT_FILE="+roots)
	}
	r, err := runProcess(cmd, func() {})
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", name, err)
	}
	r.name, r.score = name, sites.total()
	r.pagesPerSec = float64(r.score.pages) / r.wall.Seconds()
	return r, nil
}
