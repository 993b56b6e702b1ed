package render

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chromedp/chromedp"
)

// maxGrowths is how often one page may grow by scrolling and clicking.
const maxGrowths = 50

// An effect is what a scroll or a click did to the page. explore.js has the same words.
type effect string

const (
	nothingToDo effect = "none"
	begun       effect = "begun" // and the page may now be at work
	badSelector effect = "bad selector"
	same        effect = "same"
	grew        effect = "grew"
	lost        effect = "lost" // some of what it showed before
)

// explore scrolls and clicks while that adds to the page.
func (v *visit) explore(ctx context.Context) error {
	for range maxGrowths {
		if v.spent.Load() {
			return nil
		}
		result, err := v.try(ctx, "scroll()")
		if result == lost {
			v.fallShort("the page shows only a part of its content at a time, as it is scrolled")
			_, err = v.try(ctx, "backToTop()")
			return err
		}
		if err == nil && result != grew && v.page.Click != "" {
			result, err = v.click(ctx)
		}
		if err != nil || result != grew {
			return err
		}
	}
	v.fallShort("the page was still growing after it was scrolled or clicked %d times", maxGrowths)
	return nil
}

// click tries the elements that match, until one has an effect.
func (v *visit) click(ctx context.Context) (effect, error) {
	selector, _ := json.Marshal(v.page.Click) // A string always can be.
	for range maxGrowths {
		before, err := v.snapshot(ctx)
		if err != nil {
			return nothingToDo, err
		}
		result, err := v.try(ctx, fmt.Sprintf("click(%s)", selector))
		switch result {
		case same:
			continue
		case badSelector:
			v.fallShort("the browser does not understand the selector %s, so nothing was clicked", selector)
		case lost:
			v.fallShort("a click on %s replaced content, so the page is as it was before that", selector)
			v.fullest = before
		default:
		}
		return result, err
	}
	v.fallShort("%d clicks on %s added nothing, and no more were tried", maxGrowths, selector)
	return same, nil
}

// try takes one action of explore.js, and lets the page come to rest.
func (v *visit) try(ctx context.Context, action string) (effect, error) {
	result, err := chromedp.Run(ctx, chromedp.Evaluate[effect]("__mannerbotExplore."+action, chromedp.EvalAwaitPromise))
	if err != nil || result != begun {
		return result, err
	}
	if err := v.awaitRest(ctx); err != nil {
		return nothingToDo, err
	}
	return chromedp.Run(ctx, chromedp.Evaluate[effect]("__mannerbotExplore.effect()"))
}
