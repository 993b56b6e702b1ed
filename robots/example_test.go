package robots_test

import (
	"fmt"

	"github.com/mannerbot/mannerbot/robots"
)

// Parse a file once, and then ask it about any bot and URL.
func Example() {
	file := robots.Parse([]byte(`User-agent: *
Disallow: /drafts/
Crawl-delay: 2
Content-Signal: search=yes, ai-train=no
`))
	rules := file.For(robots.Agent{Name: "mybot"})

	verdict := rules.Check("https://example.com/drafts/next.html")
	fmt.Println(verdict.Allowed, verdict.Line, verdict.Rule())
	fmt.Println(rules.Delay())
	fmt.Println(rules.Usage("/post.html", nil))
	// Output:
	// false 2 Disallow: /drafts/
	// 2s
	// search=yes ai-training=no
}
