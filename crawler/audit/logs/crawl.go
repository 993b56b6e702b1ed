package logs

import (
	"context"
	"fmt"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
)

// AddCrawl adds the URLs of a stored crawl's site. It must come before the logs.
// It returns a sentence for each reason why a path that is not Linked may have a link after all.
func (t *URLTable) AddCrawl(ctx context.Context, store frontier.Store) (doubts []string, err error) {
	result, err := audit.Run(ctx, store, audit.Options{})
	if err != nil {
		return nil, err
	}
	for _, url := range result.URLs {
		if linked := url.Inlinks != nil || url.Depth > 0; linked || !url.Unrequested {
			t.AddCrawled(url.URL, linked)
		}
	}
	t.crawled = true
	if result.Queued > 0 {
		doubts = append(doubts, fmt.Sprintf("The crawl has %d URLs still queued, so it does not know every link.", result.Queued))
	}
	return doubts, nil
}
