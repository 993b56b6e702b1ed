package extract_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/frontier"
)

const cards = `<a class=card href=/1><h2>Kettle</h2><b>11</b><i>red</i><i>tall</i></a><a class=card href=/2><h2>Pot</h2></a>` +
	`<template><a class=card></a></template>`

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func TestEachRowHasItsOwnFields(t *testing.T) {
	for fields, want := range map[string]string{
		"name=h2 price=b":    `[{"name":"Kettle","price":"11"},{"name":"Pot"}]`,
		"a=@href b=a@href":   `[{"a":"/1","b":"/1"},{"a":"/2","b":"/2"}]`,
		"tags[]=i none=.not": `[{"tags":["red","tall"]},{}]`,
		"":                   `[{"text":"Kettle 11 redtall"},{"text":"Pot"}]`,
	} {
		selector, err := extract.Selection{Rows: ".card", Fields: strings.Fields(fields)}.Compile()
		if err != nil {
			t.Fatal(err)
		}
		record := crawler.Record{Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(cards)}
		if err := selector.AddTo(&record); err != nil || asJSON(record.Rows) != want || record.Fields != nil {
			t.Errorf("%s: %s and %v, %v", fields, asJSON(record.Rows), record.Fields, err)
		}
	}
	for _, bad := range []extract.Selection{{Rows: "a["}, {Fields: []string{"a=@href"}}, {Rows: "a", Fields: []string{"a=b", "a=c"}}} {
		if _, err := bad.Compile(); err == nil {
			t.Errorf("%v is accepted", bad)
		}
	}
}

func crawl(t *testing.T, bot crawler.Crawler, site crawlertest.Site) map[string]crawler.Record {
	t.Helper()
	records := map[string]crawler.Record{}
	bot.Delay, bot.Transport = -1, site
	bot.OnRecord = func(_ context.Context, r crawler.Record) error {
		records[strings.TrimPrefix(r.URL, "https://a.test")] = r
		return nil
	}
	if _, err := bot.Run(t.Context(), "a.test"); err != nil {
		t.Fatal(err)
	}
	return records
}

func TestARefreshKeepsTheSelectionAndComparesRows(t *testing.T) {
	bot := crawler.Crawler{Store: &frontier.Memory{}, Text: crawler.PlainText, MaxDepth: -1}
	bot.Processors = []*crawler.Processor{extract.Selection{Rows: ".card", Fields: []string{"link=@href"}}.Processor(nil)}
	crawl(t, bot, crawlertest.Site{"/": cards})
	bot.Processors, bot.Refresh = nil, true
	for _, night := range []struct {
		page string
		want crawler.Change
		rows int
	}{
		{cards + "<!-- built today -->", crawler.Unchanged, 2},
		{strings.Replace(cards, "/2", "/3", 1), crawler.Changed, 2},
	} {
		if r := crawl(t, bot, crawlertest.Site{"/": night.page})["/"]; r.Change != night.want || len(r.Rows) != night.rows {
			t.Errorf("it is %s, with %v", r.Change, r.Rows)
		}
	}
}

func TestEveryLinkedFileHasTextOrSaysWhyNot(t *testing.T) {
	script := func(data string) string { return `<script type="application/ld+json">` + data + `</script>` }
	deep := strings.Repeat(`{"a":`, 9999) + "1" + strings.Repeat("}", 9999)
	store := &frontier.Memory{}
	records := crawl(t, crawler.Crawler{Store: store, Text: crawler.Markdown, Assets: true}, crawlertest.Site{
		"/": `<html><a href=/notes.md>a</a><a href=/a.gif>b</a><a href=/hidden>c</a><img src=/logo.gif>` +
			script(`{"@type":"Article","author":"Ada","datePublished":"2026-05-03","n":9007199254740993,"s":"\ud800"}`) +
			script(deep) + script(`{"a":"\u0000"}`),
		"/hidden":   `<html><meta name=robots content=noindex><meta name=author content=Ada>` + script(`{"a":1}`),
		"/notes.md": "# Leeks\n\n- sow", "/a.gif": "GIF89a", "/logo.gif": "GIF89a",
	})
	home := records["/"]
	if home.Author != "Ada" || home.Published != "2026-05-03" || len(home.JSONLD) != 1 || !strings.Contains(asJSON(home.JSONLD), "740993") {
		t.Errorf("the page is by %q on %q, with %.200s", home.Author, home.Published, asJSON(home.JSONLD))
	}
	if r := records["/hidden"]; r.Author != "" || r.JSONLD != nil {
		t.Errorf("a withheld page has %+v", r)
	}
	if r := records["/notes.md"]; r.Title != "Leeks" || r.Text != "# Leeks\n\n- sow" || r.Hash == "" {
		t.Errorf("the Markdown is %+v", r)
	}
	if linked, asset := records["/a.gif"].TextError, records["/logo.gif"].TextError; !strings.Contains(linked, "image/gif") || asset != "" {
		t.Errorf("a linked picture says %q, and an asset %q", linked, asset)
	}
	for _, err := range crawler.Records(t.Context(), store, false) {
		if err != nil {
			t.Error(err)
		}
	}
}
