package lint

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

const wordPress = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\n\nSitemap: https://example.com/wp-sitemap.xml\n"

// policyFor takes wishes such as "-GPTBot +GPTBot:/blog/", where a minus blocks.
func policyFor(body, wishes string) (Policy, error) {
	var block, allow []string
	for word := range strings.FieldsSeq(wishes) {
		if word[0] == '-' {
			block = append(block, word[1:])
		} else {
			allow = append(allow, word[1:])
		}
	}
	parsed, err := ParseWishes(block, allow)
	if err != nil {
		return Policy{}, err
	}
	return WritePolicy([]byte(body), parsed)
}

func TestWritePolicy(t *testing.T) {
	const gpt = "User-agent: GPTBot\n"
	for _, c := range []struct{ name, before, wishes, want string }{
		{"no file", "", "-GPTBot,ccbot", gpt + "User-agent: CCBot\nDisallow: /\n"},
		{"a ban copies no rule", wordPress, "-GPTBot", wordPress + "\n" + gpt + "Disallow: /\n"},
		{"not even a faulty one", all + "Disallow: a\n", "-GPTBot", all + "Disallow: a\n\n" + gpt + "Disallow: /\n"},
		{"a new group keeps what bound the bot", all + "Crawl-delay: 5\nContent-Signal: ai-train=no\nDisallow: /a # why\n", "-GPTBot:/b",
			all + "Crawl-delay: 5\nContent-Signal: ai-train=no\nDisallow: /a # why\n\n" +
				gpt + "Crawl-delay: 5\nContent-Signal: ai-train=no\nDisallow: /a # why\nDisallow: /b\n"},
		{"the older name is copied", "User-agent: msnbot\nDisallow: /a\n", "-Bingbot:/b",
			"User-agent: msnbot\nDisallow: /a\n\nUser-agent: Bingbot\nDisallow: /a\nDisallow: /b\n"},
		{"a bot that ignores * gains none of it", all + "Disallow: /a\n", "-AdsBot-Google:/b",
			all + "Disallow: /a\n\nUser-agent: AdsBot-Google\nDisallow: /b\n"},
		{"every group", all + "Disallow: /a\n" + gpt + "Disallow: /\nUser-agent: b\nDisallow: /a\n", "-*:/c",
			all + "Disallow: /a\nDisallow: /c\n" + gpt + "Disallow: /\nUser-agent: b\nDisallow: /a\nDisallow: /c\n"},
		{"a preference is no bot", "User-agent: __usage_ai-training\nDisallow: /\n", "+*:/a", "User-agent: __usage_ai-training\nDisallow: /\n"},
		{"a bot leaves a shared group", gpt + "User-agent: b\nDisallow: /\n", "+GPTBot", "User-agent: b\nDisallow: /\n\n" + gpt + "Disallow:\n"},
		{"a group keeps a rule", gpt + "Disallow: /\nUser-agent: b\nDisallow: /\n", "+GPTBot", gpt + "Disallow:\nUser-agent: b\nDisallow: /\n"},
		{"the last group is ended", "User-agent: b\nCrawl-delay: 5", "-GPTBot", "User-agent: b\nCrawl-delay: 5\nDisallow:\n\n" + gpt + "Disallow: /\n"},
		{"what is private stays so", wordPress + gpt + "Disallow: /\n", "+GPTBot",
			wordPress + gpt + "Disallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\n"},
		{"unless the path says otherwise", wordPress + gpt + "Disallow: /\n", "+GPTBot:/", wordPress + gpt + "Allow: /\n"},
		{"to delete may be enough", gpt + "Disallow: /a\nDisallow: /b\n", "+GPTBot:/a", gpt + "Disallow: /b\n"},
		{"a bot wins over *", all + "Disallow: /a\n", "-* +GPTBot", all + "Disallow: /a\nDisallow: /\n\n" + gpt + "Disallow: /a\n"},
		{"the longer path wins", "", "+GPTBot:/blog/ -GPTBot", gpt + "Disallow: /\nAllow: /blog/\n"},
		{"a longer wildcard is met", all + "Allow: /*.jpeg$\n", "-*:/a/", all + "Allow: /*.jpeg$\nDisallow: /a/\nDisallow: /a/*.jpeg$\n"},
		{"or else outgrown", all + "Allow: /ab*c\n", "-*:/*d", all + "Allow: /ab*c\nDisallow: /*d***\n"},
		{"BOM and CRLF", bom + "user-agent:*\r\ndisallow:/a", "-*:/b", bom + "user-agent:*\r\ndisallow:/a\r\nDisallow: /b\r\n"},
		{"a pasted URL", "", "-GPTBot:https://example.com/a?b", gpt + "Disallow: /a?b\n"},
	} {
		got, err := policyFor(c.before, c.wishes)
		if err != nil || string(got.Body) != c.want {
			t.Errorf("%s: got %q, %v\nwant %q", c.name, got.Body, err, c.want)
		}
	}
}

func TestPolicySaysWhatWasNotAsked(t *testing.T) {
	p, err := policyFor(wordPress, "-Googlebot:/a -ai-training -*:/b +Bingbot -GPTBott -anthropic-ai")
	if err != nil || !slices.Contains(p.Followers, Follower{"Applebot", "Googlebot"}) {
		t.Fatalf("got %+v, %v", p.Followers, err)
	}
	notes := strings.Join(p.Notes, "\n")
	for _, want := range []string{"also bind Googlebot-Desktop", "Bytespider and archive.org_bot may ignore", "does not bind Mediapartners-Google",
		"/wp-admin/, stays closed to Bingbot", "mean GPTBot?", "anthropic-ai is retired"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q is not in\n%s", want, notes)
		}
	}
}

func TestPolicyRefuses(t *testing.T) {
	for _, c := range []struct{ before, wishes, says string }{
		{"", "-GPTBot +gptbot", "both blocked and allowed"},
		{"", "-Googlebot +Googlebot-Desktop", "both blocked and allowed for Googlebot"},
		{"", "-OpenAI", "GPTBot,OAI-SearchBot"},
		{"", "-ai-traning", "the purposes are"},
		{"", "-/drafts/", "names no bot"},
		{"", "-GPTBot:", "no path"},
		{"", "-GPTBot:drafts", "write /drafts"},
		{"", "-GPTBot:/a#b", "has a #"},
		{"", "-GPTBot:/a\x00b", "control character"},
		{"", "-Googlebot2", "also change / for Googlebot"},
		{all + "Allow: /*", "-*:/$", "drop the $"},
		{inUTF16(all), "-GPTBot", "UTF-16"},
		{"<html>", "-GPTBot", "no robots.txt"},
		{padded(robots.MaxSize - 5), "-GPTBot", "500 KiB"},
	} {
		if _, err := policyFor(c.before, c.wishes); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want %q", c.wishes, err, c.says)
		}
	}
	if _, err := WritePolicy(nil, []Wish{{Who: "GPTBot", Path: "/a\nUser-agent: *"}}); err == nil {
		t.Error("a path can add lines")
	}
}

var (
	someNames = []string{"*", "*", "Googlebot", "Googlebot-Image", "msnbot", "GPTBot", "AdsBot-Google", "Bytespider", "own"}
	someBots  = []string{"*", "Googlebot", "Googlebot-Image", "Applebot", "Bingbot", "GPTBot", "ClaudeBot", "AdsBot-Google", "Bytespider", "own"}
)

// groups returns a file with shared, repeated and unended groups.
func (w world) groups() (text string) {
	for i := range w.IntN(5) {
		for range 1 + w.IntN(2) {
			text += "User-agent: " + w.pick(someNames...) + "\n"
		}
		text += w.pick("", "", "", "Crawl-delay: 2\n")
		for range w.IntN(4) {
			if line := w.line(); !strings.HasPrefix(line, "User") {
				text += w.pick(line, line, line, "Disallow: /", "Disallow:") + "\n"
			}
		}
		text += w.pick("", "\n", fmt.Sprintf("# note %d\n", i))
	}
	return text
}

// winningWish returns the wish that decides a path for some names, by the rule in the comment of Wish.
func winningWish(wishes []Wish, agent robots.Agent, path string, inAGroup bool) (winner *Wish) {
	strongest := -1
	for i, wish := range wishes {
		rank := slices.Index([]string{"*", agent.Purpose, agent.Name}, wish.Who)
		if wish.Who == "*" && agent.Name != "*" && !inAGroup || rank < 0 {
			continue
		}
		pattern := robots.Parse([]byte(all + "Disallow: " + wish.Path + "*"[:max(0, 1-len(wish.Path))])).For(anyBot)
		strength := max(1, len(wish.Path))*100 + rank*10
		if wish.Allow {
			strength += 1 + min(1, len(wish.Path))
		}
		if !pattern.Check(path).Allowed && strength > strongest {
			winner, strongest = &wishes[i], strength
		}
	}
	return winner
}

func TestPolicyOnRandomFiles(t *testing.T) {
	w, rounds, refused := newWorld(3, "a", "b"), 400, 0
	for range rounds {
		before := []byte(w.groups())
		var wishes []Wish
		for range 1 + w.IntN(3) {
			wishes = append(wishes, Wish{w.pick(w.pick(someBots...), w.pick(someBots...), "ai-training"),
				w.pick("", "", "/", "/a", "/ab", "/b", "/*b", "/*a$", "/a*b"), w.IntN(2) == 0})
		}
		if _, err := goalsOf(wishes); err != nil {
			refused++
			continue
		}
		p, err := WritePolicy(before, wishes)
		if err == nil {
			err = errors.Join(checkVerdictsOf(p, before, wishes, w.paths), checkLinesKept(p, before, wishes))
		}
		if again, _ := WritePolicy(p.Body, wishes); err == nil && !bytes.Equal(again.Body, p.Body) {
			err = fmt.Errorf("a second run gives\n%s", again.Body)
		}
		if err != nil {
			t.Fatalf("%+v turns\n%s\ninto\n%s\n%v", wishes, before, p.Body, err)
		}
	}
	if refused > rounds/5 {
		t.Errorf("%d of the rounds contradict themselves", refused)
	}
}

// checkVerdictsOf asks package robots about every short path.
func checkVerdictsOf(p Policy, before []byte, wishes []Wish, paths []string) error {
	from, to := robots.Parse(before), robots.Parse(p.Body)
	public := from.For(anyBot)
	for _, name := range someBots {
		agent := knownAgent(name).Polite()
		old, now := from.For(agent), to.For(agent)
		group := now.Check("/").Group()
		for _, path := range paths {
			was, is := old.Check(path).Allowed, now.Check(path).Allowed
			wish := winningWish(wishes, agent, path, group != "" || !agent.IgnoresWildcard)
			followed := winningWish(wishes, knownAgent("Googlebot"), path, true)
			asked := slices.ContainsFunc(wishes, func(w Wish) bool { return w.Who == name || w.Who == agent.Purpose })
			switch {
			case name != "Googlebot" && group == "Googlebot" && !asked && followed != nil:
			case wish == nil && was != is:
				return fmt.Errorf("%s changes for %s", path, name)
			case wish == nil:
			case wish.Allow && wish.Path == "" && !was && !public.Check(path).Allowed && path != "/":
			case is != wish.Allow:
				return fmt.Errorf("%s is allowed=%v for %s", path, is, name)
			}
		}
		if now.Delay() < old.Delay() && now.Check("/").Group() != old.Check("/").Group() {
			return fmt.Errorf("the new group loses the delay of %s", name)
		}
	}
	return nil
}

// checkLinesKept allows only the loss of a rule that stands against a wish.
func checkLinesKept(p Policy, before []byte, wishes []Wish) error {
	after := strings.Split(string(p.Body), "\n")
	for line := range strings.SplitSeq(string(before), "\n") {
		opposed := slices.ContainsFunc(wishes, func(w Wish) bool {
			return w.Allow && strings.HasPrefix(line, "Disallow: ") || !w.Allow && strings.HasPrefix(line, "Allow: ")
		})
		if !opposed && !slices.Contains(after, line) {
			return fmt.Errorf("%q is gone", line)
		}
	}
	if len(p.Changes) == 0 && !bytes.Contains(p.Body, []byte("Bytespider")) && !bytes.Equal(before, p.Body) {
		return errors.New("the text changes, and no verdict")
	}
	return nil
}

func BenchmarkWritePolicy(b *testing.B) {
	body := manyRules(10_000)
	for b.Loop() {
		if _, err := WritePolicy(body, []Wish{{Who: "ai-training"}, {Who: "*", Path: "/cart/"}}); err != nil {
			b.Fatal(err)
		}
	}
}
