package audit

import "regexp"

var (
	loginPath = regexp.MustCompile(`(?i)/(wp-)?(log[-_]?(in|on)|sign[-_]?in|sso|oauth2?|auth(orize)?)(\.\w+)?(/|$)`)
	adminPath = regexp.MustCompile(`(?i)/wp-admin(/|$)|^/(admin|administrator|ghost|typo3|umbraco)(\.php|/|$)`)
	// accountPath matches the pages that stand beside a login page.
	accountPath = regexp.MustCompile(`(?i)password|register|sign[-_]?up|forgot|reset|privacy|terms|imprint`)
)

// isLogin reports whether the URL is a login page. Scripts may draw its form, so the address counts too if a redirect led to it.
func (n *node) isLogin() bool {
	return n.inspected() && n.details.Login || n.isLedToByRedirect() && loginPath.MatchString(n.path())
}

// isAdmin reports whether the URL is for those who run the site. No bot has a use for it, and no advice leads there.
func (n *node) isAdmin() bool {
	return adminPath.MatchString(n.path()) || loginPath.MatchString(n.path()) && !n.fetched()
}
