package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/pdf"
	"github.com/mannerbot/mannerbot/crawler/read"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/document"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// An argumentError already says what to do.
type argumentError struct{ error }

func badArgument(format string, args ...any) error { return argumentError{fmt.Errorf(format, args...)} }

// explain words an error for a model: what happened, which may quote a site, and then what to do next.
func explain(err error) error {
	if _, ok := errors.AsType[argumentError](err); ok {
		return errors.New(clip(err.Error(), 2*longestLine))
	}
	why, _ := fault.Describe(err)
	if errors.Is(err, fetch.ErrNoRules) {
		why = err.Error()
	}
	return fmt.Errorf("%s\n%s", clip(why, longestLine), nextStep(err))
}

const noUse = "Asking again will not help. "

// unreadable are the faults of a file itself.
var unreadable = []error{read.ErrNoText, document.ErrNoReader, pdf.ErrEncrypted, pdf.ErrScanned, pdf.ErrBroken, pdf.ErrTooLarge}

func nextStep(err error) string {
	if wait, ok := errors.AsType[*pace.WaitError](err); ok {
		left := time.Until(wait.Until).Truncate(time.Second) + time.Second
		return fmt.Sprintf("This site is next due in %s (%d seconds). Ask again then, and not sooner.", left, int64(left.Seconds()))
	}
	if reply, ok := errors.AsType[*read.StatusError](err); ok {
		return afterStatus(reply.Status)
	}
	_, lasting := fault.Describe(err)
	switch {
	case errors.Is(err, fetch.ErrPrivateAddress):
		return noUse + "Only the user can open such an address, by starting this server with --allow-address CIDR."
	case errors.Is(err, fetch.ErrBlocked), errors.Is(err, read.ErrWithheld):
		return noUse + "That is the site's decision: tell the user, or look for another source."
	case errors.Is(err, fetch.ErrTooLarge):
		return noUse + "Only the user can raise the limit, by starting this server with --max-bytes."
	case errors.Is(err, read.ErrNeedsScripts):
		return "To run scripts, this server needs Chromium or Chrome and must not have --render never. map_site may show a plainer page."
	case errors.Is(err, context.DeadlineExceeded):
		return "The site is slow, or other calls are waiting for it. Ask again later, one call at a time."
	case lasting:
		return noUse + "Check the URL."
	case errors.Is(err, fetch.ErrNoRules):
		return "Nothing on a site may be fetched while its robots.txt fails. Try again in a minute or more."
	case errors.Is(err, read.ErrNeedsLogin):
		return noUse + "This server cannot log in: tell the user."
	case slices.ContainsFunc(unreadable, func(target error) bool { return errors.Is(err, target) }):
		return noUse + "Look for another source."
	}
	return "If that may pass, try once more later. Otherwise look for another source."
}

func afterStatus(status int) string {
	switch {
	case httpstatus.IsGone(status):
		return noUse + "Check the URL, or find the page with map_site."
	case pace.IsFault(status):
		return "The site is in trouble or wants fewer requests. Try again later."
	case httpstatus.IsRefusal(status), status == http.StatusPaymentRequired:
		return noUse + "The site wants a login or payment, or refuses this bot: tell the user."
	}
	return noUse + "Look for another source."
}
