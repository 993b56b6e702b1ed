package login

import (
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A request acts if it may change something in the user's name. These functions return a clause that says how they can tell, or "".
// Names and verbs are compared in lower case and without what joins their words: "Log-Out" is "logout".

var (
	logsOut = regexp.MustCompile(`^(do|user|users|account|customer|member|session|admin|wp|sso|saml|auth|oauth|oidc|force|global)?` +
		`((log|sign)(me)?(out|off)|abmelden|ausloggen|d[eé]connexion|cerrarsesi[oó]n|uitloggen|afmelden|wyloguj|endsession)(user|all|now)?$`)
	// verbs act wherever they are a whole part of a URL.
	verbs = strings.Fields(`delete remove destroy unsubscribe unwatch unfollow`)
	// commands act only as the value of one of commandNames. Elsewhere they name pages, as in "/watch".
	commands = strings.Fields(`watch subscribe follow like unlike vote purge rollback revert restore trash untrash erase del reset
		approve unapprove spam activate deactivate disable revoke cancel markpatrolled markread markallread revisiondelete draftdel`)
	commandNames = strings.Fields(`action act do op cmd command task mode method`)
	// actingNames act whatever their value is.
	actingNames = strings.Fields(`addtocart removeitem emptycart`)
	tokenName   = regexp.MustCompile(`csrf|xsrf|nonce$|^(sectok|sesskey|formkey|logouthash)$|^(authenticity|requestverification|security|form)token$`)
)

// LinkActs is for a URL that a page, a redirect or a sitemap names.
func LinkActs(u weburl.URL) string {
	_, query, _ := strings.Cut(u.Path(), "?")
	if why := verbIn(u); why != "" {
		return why
	}
	if strings.Contains(query, "client_id=") {
		return "" // The nonce of OpenID Connect is on the way in to a site.
	}
	for name, value := range parameters(query) {
		// Laravel's token is known by its underscore, and MediaWiki's by its ending.
		if value != "" && (tokenName.MatchString(joined(name)) || name == "_token" || name == "token" && strings.HasSuffix(value, `\`)) {
			return "it carries the token " + quoted(name)
		}
	}
	return ""
}

// CallActs is for a script's request. A token means nothing here, since scripts send one to read too.
func CallActs(u weburl.URL, header http.Header, body []byte) string {
	if why := verbIn(u); why != "" {
		return why
	}
	if method := header.Get("X-Http-Method-Override"); method != "" && !isSafe(method) {
		return "it stands for a " + quoted(method) + " request"
	}
	if strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "application/x-www-form-urlencoded") {
		return verbInQuery(string(body))
	}
	return ""
}

// MethodActs is for the value of a link's data-method attribute, by which a script makes it another request than a GET.
func MethodActs(method string) string {
	if method = strings.TrimSpace(method); method == "" || isSafe(method) {
		return ""
	}
	return "its link has data-method=" + quoted(method)
}

func isSafe(method string) bool {
	return strings.EqualFold(method, http.MethodGet) || strings.EqualFold(method, http.MethodHead)
}

func verbIn(u weburl.URL) string {
	route, query, _ := strings.Cut(u.Path(), "?")
	if verb := verbAmongParts(unescaped(route)); verb != "" {
		return "its path has " + quoted(verb)
	}
	return verbInQuery(query)
}

func verbInQuery(query string) string {
	for name, value := range parameters(query) {
		// DokuWiki locks a page for whoever opens its editor.
		isCommand := slices.Contains(commandNames, joined(name)) && isCommand(value) || name == "do" && value == "edit"
		switch {
		case verbAmongParts(name) != "" || slices.Contains(actingNames, joined(name)):
			return "its query has " + quoted(name)
		case isCommand:
			return "its query has " + quoted(name+"="+value)
		}
		if verb := verbAmongParts(value); verb != "" {
			return "its query has " + quoted(name+"="+verb)
		}
	}
	return ""
}

// verbAmongParts returns the part of a path, a name or a value that is a verb, with or without the ending of a file.
func verbAmongParts(text string) string {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/:;=?&[]", r) }) {
		if isVerb(joined(strings.TrimSuffix(part, path.Ext(part)))) {
			return part
		}
	}
	return ""
}

func isVerb(word string) bool { return slices.Contains(verbs, word) || logsOut.MatchString(word) }

var words = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// isCommand finds a verb among other words too, as in "deleteComment" or "user.logout", since a command is no slug.
func isCommand(value string) bool {
	return slices.ContainsFunc(append(words.FindAllString(value, -1), value), func(word string) bool {
		return isVerb(joined(word)) || slices.Contains(commands, joined(word))
	})
}

func joined(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_+ ", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// parameters is more lenient than package url, which drops one with a semicolon or a stray percent sign.
func parameters(query string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
			name, value, _ := strings.Cut(pair, "=")
			if !yield(unescaped(name), unescaped(value)) {
				return
			}
		}
	}
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func quoted(text string) string { return fmt.Sprintf("%.60q", text) }
