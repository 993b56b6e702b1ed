package outfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func create(t *testing.T, name, text string, options Options) *File {
	t.Helper()
	f, err := Create(name, options)
	if err == nil {
		_, err = f.WriteString(text)
	}
	if err != nil || f.Flush() != nil {
		t.Fatal(err)
	}
	return f
}

func expect(t *testing.T, name, want string, files int) {
	t.Helper()
	text, _ := os.ReadFile(name)
	if entries, _ := os.ReadDir(filepath.Dir(name)); string(text) != want || len(entries) != files {
		t.Errorf("%s holds %q, among %v", name, text, entries)
	}
}

func TestAnOlderFileStaysUntilCommit(t *testing.T) {
	name := filepath.Join(t.TempDir(), "site.warc.gz")
	first := create(t, name, "first", Options{})
	expect(t, name, "first", 1)
	if err := first.Commit(); err != nil {
		t.Fatal(err)
	}
	create(t, name, "failed", Options{}).Discard()
	expect(t, name, "first", 1)
	aside, err := create(t, name, "short", Options{}).SetAside()
	if err != nil || filepath.Base(aside) != "site.partial.warc.gz" {
		t.Fatalf("set aside as %s: %v", aside, err)
	}
	expect(t, name, "first", 2)
	expect(t, aside, "short", 2)
}

func TestOfTwoRunsTheLaterWinsWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("There the later one is refused.")
	}
	name := filepath.Join(t.TempDir(), "site.wacz")
	earlier, later := create(t, name, "earlier", Options{Whole: true}), create(t, name, "later", Options{Whole: true})
	expect(t, name, "", 1)
	if earlierErr, laterErr := earlier.Commit(), later.Commit(); earlierErr == nil || laterErr != nil {
		t.Errorf("got %v and %v", earlierErr, laterErr)
	}
	expect(t, name, "later", 1)
}

func TestALinkAndItsTargetsPermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("It has no such permissions.")
	}
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o660), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		private bool
		want    os.FileMode
	}{{false, 0o660}, {true, 0o600}} {
		err := create(t, link, "new", Options{Private: c.private}).Commit()
		if info, _ := os.Stat(target); err != nil || info.Mode() != c.want {
			t.Errorf("the mode is %v (%v)", info.Mode(), err)
		}
		expect(t, target, "new", 1)
	}
}
