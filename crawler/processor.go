package crawler

import (
	"context"
)

// A processor adds to the result of a visit that has its outcome. It is called concurrently, for every outcome and kind.
// robots.txt, the pace and withholding are no processors: they are fixed steps that come first.
type processor interface {
	// process may change the visit's record and facts, and queue entries. An error ends the run.
	process(ctx context.Context, v *visit) error
	// needsBody reports whether a refresh must fetch the page whole, because the earlier visit left too little.
	needsBody(last *earlier) bool
}

// newProcessors returns those that the crawl has asked for, in the order in which they run.
func newProcessors(r *run) (processors []processor) {
	for _, row := range []struct {
		isOn bool
		processor
	}{
		{r.job.KeepBodies, bodyKeeper{}},
		{r.job.Inspect || len(r.agents) > 1, auditor{r}},
		{r.job.Assets, assetFinder{r}},
		{r.job.Text != "", textMaker{r}},
		{true, changeDetector{r}},
		{r.OnPage != nil || r.OnWithheld != nil, pageCallback{r}},
		{r.Collector != nil, collectorCallbacks{r}},
	} {
		if row.isOn {
			processors = append(processors, row.processor)
		}
	}
	return processors
}

// bodyKeeper stores the reply with the record.
type bodyKeeper struct{}

func (bodyKeeper) process(_ context.Context, v *visit) error {
	if v.hasUsableContent() {
		// The reply's buffer is used again.
		v.record.Header, v.record.Body, v.record.DOM = v.reply.Header, append([]byte{}, v.reply.Body...), v.reply.DOM
	}
	return nil
}

func (bodyKeeper) needsBody(last *earlier) bool { return last.Header == nil && !last.Withheld }
