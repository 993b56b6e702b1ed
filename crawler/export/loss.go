package export

import (
	"fmt"
	"strings"

	"github.com/mannerbot/mannerbot/internal/plain"
)

// A Loss says that an older copy stays, because this crawl would have replaced it with less.
type Loss struct {
	// Path is the output. If that is a file, this run's own has been written to Partial.
	Path, Partial string
	// Outages are the hosts that lost most of the copy's pages. Without any, the crawl failed or was cut short.
	Outages []Outage
	// IsCutShort is set if an error or the caller ended the run. To accept losses does not replace a copy then.
	IsCutShort bool
	// Before and Now count the pages of the older file, and of this run's own.
	Before, Now int
	// Why is set if the output is a list of pages that the crawl cannot fill. Without an older file, it has been written all the same.
	Why error
}

// An Outage is a host on which more than half of the pages of an older copy are lost, refused, emptied or now alike.
type Outage struct {
	Host          string
	Harmed, Pages int
	// OfAssets is set if the counts are of an archive's assets.
	OfAssets bool
}

func (l *Loss) String() string {
	why := fmt.Sprintf("it has %s, and this crawl ended early with %d", plain.Counted(l.Before, "page"), l.Now)
	if len(l.Outages) > 0 {
		var hosts []string
		for _, o := range l.Outages[:min(len(l.Outages), maxListed)] {
			what := "pages"
			if o.OfAssets {
				what = "assets"
			}
			hosts = append(hosts, fmt.Sprintf("%d of its %d %s from %s", o.Harmed, o.Pages, what, o.Host))
		}
		why = strings.Join(hosts, ", ") + " are now lost, refused, empty or alike, as in an outage"
	}
	if l.Why != nil {
		why = l.Why.Error()
	}
	if l.Why != nil && l.Partial == "" {
		return "The list is incomplete: " + why
	}
	if l.Partial == "" {
		return fmt.Sprintf("%s keeps its old files: %s", l.Path, why)
	}
	return fmt.Sprintf("%s stays as it was, and this run's own is %s: %s", l.Path, l.Partial, why)
}
