package export

import (
	"context"
	"errors"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// An ending is how an output's records came to an end. It says what the lack of a record means.
type ending struct {
	// cutShort is set if an error or the caller ended the run. limit is the crawl's own limit, if that did.
	cutShort bool
	limit    crawler.Stopped
	// parked has the hosts whose URLs stay queued.
	parked []string
	// narrowed is set if the crawl's settings ruled links out.
	narrowed bool
	// isSelection is set if the output has only some of the crawl's records.
	isSelection bool
	// replacesAll is set if the older copy's pages go even where the crawl has no record of them.
	replacesAll    bool
	acceptLosses   bool
	hasCredentials bool
	// isStored is set if the records come from a crawl that an earlier command made.
	isStored bool
}

func crawlEnding(s *crawler.Summary, err error) ending {
	end := ending{
		cutShort: s.Stopped == crawler.StoppedByCaller || err != nil && !errors.Is(err, crawler.ErrNothingFetched),
		narrowed: s.LeftOut.Filtered+s.LeftOut.TooDeep > 0,
	}
	if !end.cutShort {
		end.limit = s.Stopped
	}
	for _, host := range s.Parked {
		end.parked = append(end.parked, host.Host)
	}
	return end
}

func storedEnding(ctx context.Context, store frontier.Store, crawl *stored.Settings) (ending, error) {
	end := ending{isStored: true, narrowed: crawl.MaxDepth != 0 || len(crawl.Include)+len(crawl.Exclude) > 0}
	for queue, err := range store.Queues(ctx) {
		switch {
		case err != nil:
			return end, err
		case queue.Entries == 0:
		case queue.Host.Parked:
			end.parked = append(end.parked, queue.Host.Name)
		default:
			// The crawl is still running, or has not been resumed.
			end.limit = crawler.StoppedByMaxPages
		}
	}
	return end, nil
}
