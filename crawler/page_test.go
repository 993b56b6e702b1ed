package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
)

func TestOnPageCannotAlterWhatIsStored(t *testing.T) {
	const body = `<title>Tea</title><p>Green tea is steamed.`
	b := newBotTest(&frontier.Memory{}, map[string]route{"/": html(body, "X-Kind", "green")}, nil)
	b.KeepBodies, b.Text = true, crawler.PlainText
	b.OnPage = func(_ context.Context, page *crawler.Page) error {
		document, err := page.Document()
		document.Find("p").SetText("altered")
		clear(page.Body)
		page.Header["X-Kind"][0], page.Title = "altered", "altered"
		page.Set("kind", "own")
		return err
	}
	b.mustRun(t, site)
	r := b.recordOf(t, "/")
	got := fmt.Sprintln(string(r.Body), r.Header["X-Kind"], r.Title, r.Fields)
	if got != body+" [green] Tea map[kind:own]\n" || !strings.Contains(r.Text, "steamed") {
		t.Errorf("the record has %q and the text %q", got, r.Text)
	}
}

func TestAPageMayBeKept(t *testing.T) {
	var kept []*crawler.Page
	b := newBotTest(nil, map[string]route{"/": html(`<a href="/1">one</a>`), "/1": html(`<a href="/">two</a>`)}, nil)
	b.OnPage = func(_ context.Context, page *crawler.Page) error {
		kept = append(kept, page)
		return nil
	}
	b.mustRun(t, site)
	for _, page := range kept {
		links, err := page.Links()
		b.pages.note(links[0].Text, err)
	}
	b.pages.hasInOrder(t, "one <nil>", "two <nil>")
}

func TestAPageThatATestBuilt(t *testing.T) {
	page := &crawler.Page{Record: crawler.Record{URL: site + "/dir/"}}
	if err := page.Add("next", 2); err != nil {
		t.Fatal(err)
	}
	if queued := page.Queued(); len(queued) != 1 || queued[0].URL != site+"/dir/next" || queued[0].Priority != 2 {
		t.Errorf("it queued %+v", queued)
	}

	var empty crawler.Page
	empty.Set("a", 1)
	links, err := empty.Links()
	if links != nil || err != nil || empty.Decode(new(int)) != nil || empty.Add(site, 0) != nil || empty.Add("relative", 0) == nil {
		t.Errorf("an empty page has the links %v, the error %v, and queued %v", links, err, empty.Queued())
	}
}

func TestPageLinks(t *testing.T) {
	page := &crawler.Page{Record: crawler.Record{
		URL: site + "/", Depth: 1, ContentType: "text/html", Header: http.Header{"Content-Type": {"text/html; charset=latin1"}},
		Body: []byte("<base href=/dir/><a href='1?q=\xe9#top' rel='next nofollow'> Caf\xe9 <b>au</b>\n lait<script>x</script></a>" +
			`<a href="//b.test"><img alt="Logo"></a><map><area href="2" alt="Area"></map>` +
			`<a href="mailto:a@a.test">mail</a><a name="top">none</a><template><a href="3">hidden</a></template>`),
	}}
	links, err := page.Links()
	if err != nil {
		t.Fatal(err)
	}
	var found journal
	for _, link := range links {
		found.note(link.URL, link.From, link.Depth, fmt.Sprintf("%q", link.Text), link.Rel)
	}
	found.hasInOrder(t, `/dir/1?q=%E9 / 2 "Café au lait" next nofollow`, `http://b.test/ / 2 "Logo"`, `/dir/2 / 2 "Area"`)
}

func TestAPageGivesItsText(t *testing.T) {
	b := newBotTest(nil, map[string]route{"/": html(`<main><p>Green tea is <b>steamed</b>.<p class=tip>Buy some!</main>`)}, nil)
	b.Drop = []string{".tip"}
	b.OnPage = func(_ context.Context, page *crawler.Page) error {
		markdown, markdownErr := page.Markdown()
		plain, plainErr := page.PlainText()
		document, err := page.Document()
		b.pages.note(markdown, "|", plain, "|", document.Find(".tip").Text())
		return errors.Join(markdownErr, plainErr, err)
	}
	b.mustRun(t, site)
	b.pages.has(t, "Green tea is **steamed**. | Green tea is steamed. | Buy some!")
}

func TestOnWithheld(t *testing.T) {
	b := newBotTest(&frontier.Memory{}, map[string]route{
		"/":        html(`<meta name=robots content=noindex><title>List</title><a href="/none">1</a><a href="/refuses">2</a>`),
		"/none":    html(`<meta name=robots content=none><title>None</title>`),
		"/refuses": html(`<title>Refuses</title>`, "Content-Usage", "train-ai=n"),
	}, nil)
	b.Purpose, b.KeepBodies = robots.AITraining, true
	var withheld journal
	b.OnWithheld = func(_ context.Context, page *crawler.Page) error {
		document, err := page.Document()
		if err != nil {
			return err
		}
		title := document.Find("title").Text()
		withheld.note(page.URL, title)
		page.Set("title", title)
		return page.Queue(crawler.Request{URL: "/from" + title, Label: "item"})
	}
	summary := b.mustRun(t, site)
	withheld.has(t, "/ List", "/none None", "/refuses Refuses")
	b.pages.has(t, "/fromList item", "/fromRefuses item")
	if r := b.recordOf(t, "/"); r.Fields != nil || r.Body != nil || r.Title != "" {
		t.Errorf("the record is %+v", r)
	}
	if summary.Withheld != 3 || summary.LeftOut.NoFollow != 1 {
		t.Errorf("the summary is %+v", summary)
	}
}
