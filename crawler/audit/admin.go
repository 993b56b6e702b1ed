package audit

import (
	"regexp"

	"github.com/mannerbot/mannerbot/internal/login"
)

var (
	adminPath = regexp.MustCompile(`(?i)/wp-admin(/|$)|^/(admin|administrator|ghost|typo3|umbraco)(\.php|/|$)`)
	// accountPath matches the pages that stand beside a login page.
	accountPath = regexp.MustCompile(`(?i)password|register|sign[-_]?up|forgot|reset|privacy|terms|imprint`)
)

// isLogin reports whether the URL is a login page. Where its form was not seen, as when scripts draw it, the address tells.
func (n *node) isLogin() bool {
	if n.inspected() && n.details.words >= fewestWords && !n.needsRendering() {
		return n.details.login
	}
	return n.inspected() && n.details.login || login.IsLoginURL(n.path())
}

// isHolding reports whether a challenge to bots, or a maintenance notice, stands in the page's place.
func (n *node) isHolding() bool {
	return n.inspected() && login.IsHoldingPage(n.title, n.details.words)
}

// isAdmin reports whether the URL is a login, or for those who run the site. No bot has a use for it, and no advice leads there.
func (n *node) isAdmin() bool { return adminPath.MatchString(n.path()) || n.isLogin() }
