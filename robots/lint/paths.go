package lint

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// strayText matches a space after the first slash, and a list's punctuation or a remark after a folder.
	strayText   = regexp.MustCompile(`^(/)[ \t]+|(\w/)[ \t]*[,;](?:[ \t].*)?$`)
	regexSyntax = regexp.MustCompile(`\\|\[\^?(?:\d-\d|[a-z]-[a-z]|[A-Z]-[A-Z])+[_.-]*\]|[(\[][^|]*\|.*[)\]]`)
)

func faultyPath(l line) *Finding {
	if !l.isRule() || l.value == "" {
		return nil
	}
	const plainPattern = "Use only * for any text and a final $ for the end, with one rule for each alternative."
	switch {
	case leadingHost.MatchString(unquote(l.value)):
		fix := offer("Another host needs its own robots.txt. For this one, write", mend(l.code(), false))
		if isBareHost(unquote(l.value)) {
			fix = fmt.Sprintf(`A rule for all of that host is "%s: /", in its own robots.txt. Here, %s`, l.key, deletion(l.file, l.number))
		}
		return found("full-url-in-rule", Error,
			"A rule is compared with a URL's path, so one that starts with a host matches nothing.", fix)
	case !isPath(l.value):
		fix := l.rewrite()
		if mendPath(l.value) == "/"+l.value {
			fix = offer(fmt.Sprintf("Write this, or /*%s to match it in any folder", clip(l.value)), mend(l.code(), true))
		}
		return found("no-leading-slash", Error, "Every path starts with a slash and this rule does not, so it matches nothing.", fix)
	case nextPath.MatchString(l.value):
		fix := l.rewrite()
		if len(splitPaths(l.value)) == 1 {
			fix = "Give each path a rule of its own, or remove the space."
		}
		return found("several-paths-in-rule", Warning,
			"A rule takes one path, so crawlers read this as a single path.", fix)
	case strayText.MatchString(l.value):
		return found("stray-character", Warning, "Crawlers take a space, a comma or a semicolon for a part of the path.",
			offer("Unless your URLs have it, write", []string{l.key + ": " + strayText.ReplaceAllString(l.value, "$1$2")}))
	case strings.HasPrefix(l.tail, "#"):
		return found("fragment-in-rule", Warning,
			fmt.Sprintf(`A # starts a comment, so crawlers read this as "%s: %s".`, l.key, clip(l.value)),
			"If this is a comment, put a space before the #. A fragment never reaches the server, so otherwise "+deletion(l.file, l.number))
	case regexSyntax.MatchString(l.value):
		return found("regex-in-rule", Warning, "Rules are not regular expressions: backslashes, brackets and bars match only themselves.",
			plainPattern)
	case strings.Contains(strings.TrimSuffix(l.value, "$"), "$"):
		return found("regex-in-rule", Note, "A $ means the end of the URL only at the end of a rule. This one matches a dollar sign.",
			plainPattern)
	}
	return nil
}
