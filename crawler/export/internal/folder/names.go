package folder

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// These lengths are in bytes. With a hash and an extension, a name stays within the 260 that many Windows programs take.
const (
	maxPart    = 80
	maxFolders = 120
)

// newName returns a name that is not in use for a URL's file, such as "example.com/docs/intro.md".
func (f *Folder) newName(url, extension string) (name string, err error) {
	folders, stem := split(url, extension)
	for _, folder := range folders {
		name, err = f.vacancy(name+folder, "/", "")
		if err != nil {
			return "", err
		}
	}
	return f.vacancy(name+stem, extension, url)
}

// vacancy returns start+ending, with a hash of the seed between them if that name is in use.
// An ending of a slash asks for a folder, which may be shared.
func (f *Folder) vacancy(start, ending, seed string) (string, error) {
	wantFolder := ending == "/"
	for try, name := 0, start+ending; ; try++ {
		bare := strings.TrimSuffix(name, "/")
		spelling, taken := f.taken[fold(bare)]
		if wantFolder && strings.HasSuffix(spelling, "/") {
			return spelling, f.checkFolder(spelling)
		}
		if !taken {
			info, err := f.root.Lstat(bare)
			if errors.Is(err, fs.ErrNotExist) || err == nil && wantFolder && info.IsDir() {
				return name, nil
			}
			if err != nil {
				return "", err
			}
		}
		sum := sha256.Sum256(fmt.Append(nil, try, seed))
		name = fmt.Sprintf("%s-%x%s", start, sum[:4], ending)
	}
}

// A LinkError says that a link has taken the place of one of our folders. Nothing is written through it.
type LinkError struct{ Path string }

func (e *LinkError) Error() string {
	return e.Path + " is no folder any more"
}

func (f *Folder) checkFolder(name string) error {
	if info, err := f.root.Lstat(path.Clean(name)); err == nil && !info.IsDir() {
		return &LinkError{filepath.Join(f.Path(), name)}
	}
	return nil
}

func (f *Folder) take(name string) {
	f.taken[fold(name)] = name
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		f.taken[fold(parent)] = parent + "/"
	}
}

// split returns the folders that a URL's file would like, and its name less the extension.
func split(address, extension string) (folders []string, stem string) {
	_, address, _ = strings.Cut(address, "://")
	address, query, _ := strings.Cut(address, "?")
	host, address, _ := strings.Cut(address, "/")
	parts := strings.Split(host+"/"+address, "/")
	length := 0
	for _, part := range parts[:len(parts)-1] {
		folder := safe(part)
		length += len(folder) + len("/")
		if length > maxFolders {
			break
		}
		folders = append(folders, folder)
	}
	stem = cmp.Or(parts[len(parts)-1], "index")
	if own := path.Ext(stem); strings.EqualFold(own, extension) || own == ".html" || own == ".htm" {
		stem = strings.TrimSuffix(stem, own)
	}
	if query != "" {
		stem += "@" + query
	}
	return folders, safe(stem)
}

// device matches the names that Windows keeps for itself, whatever follows a dot.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// safe turns one part of a URL into a name that every system takes as it is, and that is neither hidden nor an option.
func safe(part string) string {
	if decoded, err := url.PathUnescape(part); err == nil {
		part = decoded
	}
	part = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_.@+,=", r) {
			return r
		}
		return '_'
	}, norm.NFC.String(part))
	if part == "" || part[0] == '.' || part[0] == '-' || device.MatchString(part) {
		part = "_" + part
	}
	part = strings.ToValidUTF8(part[:min(len(part), maxPart)], "")
	if strings.HasSuffix(part, ".") {
		part += "_"
	}
	return part
}

// fold returns what a disk that ignores letter case and Unicode forms makes of a name.
func fold(name string) string { return cases.Fold().String(strings.ToUpper(norm.NFD.String(name))) }
