package fetch

import "crypto/ed25519"

// A Signature proves to a site whose bot a request is from, by Web Bot Auth (RFC 9421).
type Signature struct {
	// Key is never stored or logged.
	Key ed25519.PrivateKey
	// Agent is the URL of the site that publishes the key, such as "https://bot.example".
	Agent string
	// Dictionary writes the Signature-Agent header as the IETF's draft does. Cloudflare takes only the older form.
	Dictionary bool
}
