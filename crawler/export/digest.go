package export

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/inspect"
)

// A digest stands for a page's content in one format.
type digest uint64

const (
	// noPage is the digest of a URL that the format has no page for, and emptyPage that of a page without content.
	noPage digest = iota
	emptyPage
	// assetFile is the digest of a file in an archive that is no page.
	assetFile
)

// sizeBits is the part of a digest that has the content's size, as a power of two. It is zero where that is not known.
const sizeBits = 1<<6 - 1

// asDigest keeps a hash apart from the digests that have a meaning.
func asDigest(hash uint64) digest { return digest(hash|1<<63) &^ sizeBits }

func (d digest) withSize(bytes int) digest {
	if d <= assetFile {
		return d
	}
	return d | digest(bits.Len(uint(bytes)))
}

// isRemnantOf is true of content under a quarter of the size that it had, and never of content over half of it.
func (d digest) isRemnantOf(old digest) bool { return d&sizeBits != 0 && d&sizeBits+2 <= old&sizeBits }

func digestOf(text string) digest { return asDigest(xxhash.Sum64String(text)) }

func bytesDigest(data []byte) digest {
	if len(data) == 0 {
		return emptyPage
	}
	return asDigest(xxhash.Sum64(data))
}

// unlessUndrawn counts a page as empty if a script or its data failed, and next to nothing was drawn.
func unlessUndrawn(r *crawler.Record, d digest) digest {
	const maxNotice = 200
	if d == noPage || !r.Rendered || r.Reason == "" || isKept(r) {
		return d
	}
	if r.Hash != "" && len(r.Text) < maxNotice || r.DOM != nil && inspect.NeedsScripts(r.DOM) {
		return emptyPage
	}
	return d
}
