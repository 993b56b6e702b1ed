package render

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// find returns the program that the user named, or else the first browser that is installed.
func find(named string) (string, error) {
	if named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("cannot run the browser %q: %w; name the program of Chromium or Chrome, or %s",
				named, errors.Unwrap(err), howToInstall())
		}
		return program, nil
	}
	for _, place := range places() {
		if program, err := exec.LookPath(place); err == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("%w: %s", ErrNotFound, howToInstall())
}

func places() []string {
	places := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell", // These draw no window, and so need less CPU.
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge",
	}
	switch runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			program := filepath.Join("/Applications", name+".app", "Contents/MacOS", name)
			places = append(places, program, filepath.Join(os.Getenv("HOME"), program))
		}
	case "windows":
		for _, program := range []string{
			`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`,
		} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				places = append(places, os.Getenv(variable)+`\`+program)
			}
		}
	default:
		places = append(places, "/usr/bin/chromium", "/usr/local/bin/chrome", "/opt/google/chrome/chrome", "/snap/bin/chromium")
	}
	return places
}

func howToInstall() string {
	switch runtime.GOOS {
	case "darwin":
		return `install one, as with "brew install --cask google-chrome"`
	case "windows":
		return `install one, as with "winget install Google.Chrome"`
	}
	return `install one, as with "apt-get install chromium" or "dnf install chromium"`
}
