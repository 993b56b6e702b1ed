package assets

import (
	"regexp"
	"slices"
	"strings"
)

// lateAttributes are those in which a picture that loads late keeps its address, each with the one that a script moves it to.
var lateAttributes = map[string]string{
	"data-src": "src", "data-original": "src", "data-lazy-src": "src", "data-lazy": "src",
	"data-srcset": "srcset", "data-original-set": "srcset", "data-lazy-srcset": "srcset",
}

// LoadAtOnce does to a picture that loads late what its script would do.
func LoadAtOnce(tag *Tag, asset Replacer) {
	w, moved := walker{asset: asset, link: asset}, map[string]bool{}
	for _, attribute := range tag.attributes {
		if name, ok := lateAttributes[attribute.Key]; ok && !moved[name] && attribute.Val != "" && !strings.Contains(attribute.Val, "{") {
			tag.Set(name, w.rewrite(tag, name, attribute.Val))
			moved[name] = true
		}
	}
}

// rewrite returns an attribute's value with the references in it replaced.
func (w *walker) rewrite(tag *Tag, name, value string) string {
	switch name {
	case "style":
		return string(RewriteCSS([]byte(value), w.asset))
	case "xlink:href":
		name = "href"
	}
	// A script that loads pictures late moves these into place. It fills in any braces first.
	if late, ok := lateAttributes[name]; ok && oneOf(tag.Name, "img", "source") && !strings.Contains(value, "{") {
		name = late
	}
	switch (place{tag.Name, name}) {
	case place{"link", "href"}:
		return w.assetIf(isNeededLink(tag)).apply(value)
	case place{"script", "src"}, place{"script", "href"}:
		return w.assetIf(scriptType.MatchString(tag.Get("type"))).apply(value)
	case place{"input", "src"}:
		return w.assetIf(oneOf(tag.Get("type"), "image")).apply(value)
	case place{"img", "srcset"}, place{"source", "srcset"}, place{"link", "imagesrcset"}:
		return rewriteSrcset(value, w.asset)
	case place{"meta", "content"}:
		if oneOf(strings.Trim(tag.Get("http-equiv"), space), "refresh") {
			return rewriteRefresh(value, w.link)
		}
	}
	if needed, ok := references[place{tag.Name, name}]; ok {
		return w.assetIf(needed).apply(value)
	}
	return value
}

func (w *walker) assetIf(needed bool) Replacer {
	if needed {
		return w.asset
	}
	return w.link
}

type place struct{ element, attribute string }

// references has the other attributes that are one reference, and says whether the page needs it.
// A frame is a page of its own, and sound and video are played, not shown.
var references = map[place]bool{
	{"img", "src"}: true, {"video", "poster"}: true, {"object", "data"}: true, {"embed", "src"}: true,
	{"image", "href"}: true, {"feimage", "href"}: true, {"use", "href"}: true,
	{"body", "background"}: true, {"table", "background"}: true, {"tr", "background"}: true,
	{"td", "background"}: true, {"th", "background"}: true,

	{"a", "href"}: false, {"area", "href"}: false, {"frame", "src"}: false, {"iframe", "src"}: false,
	{"audio", "src"}: false, {"video", "src"}: false, {"source", "src"}: false, {"track", "src"}: false,
	{"form", "action"}: false, {"button", "formaction"}: false, {"input", "formaction"}: false,
}

// scriptType matches the types of script that a browser loads.
var scriptType = regexp.MustCompile(`(?i)^\s*(module|(text|application)/(x-)?(java|ecma|j|live)script.*)?\s*$`)

// scriptOrStyle tells what a page prefetches for its next click from the next page itself.
var scriptOrStyle = regexp.MustCompile(`^[^?#]*\.(m?js|css)($|[?#])`)

func isNeededLink(tag *Tag) bool {
	return slices.ContainsFunc(strings.Fields(tag.Get("rel")), func(rel string) bool {
		if oneOf(rel, "prefetch") && scriptOrStyle.MatchString(tag.Get("href")) {
			return true
		}
		if oneOf(rel, "preload", "prefetch") {
			return oneOf(tag.Get("as"), "style", "script", "font", "image")
		}
		return oneOf(rel, "stylesheet", "modulepreload", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon")
	})
}

// candidate matches one picture of a srcset. Its URL may hold commas, but does not end in one.
var candidate = regexp.MustCompile(`([^\s,](?:\S*[^\s,])?)(?:,|(?:[^,(]|\([^)]*\)?)*)`)

func rewriteSrcset(value string, replace Replacer) string {
	out := splicer{text: []byte(value)}
	for _, match := range candidate.FindAllStringSubmatchIndex(value, -1) {
		out.replace(match[2], match[3], replace.apply(value[match[2]:match[3]]))
	}
	return string(out.result())
}

var refresh = regexp.MustCompile(`(?is)^(\s*[\d.]+\s*[;,\s]\s*)(?:url\s*=\s*)?(?:'([^']*).*|"([^"]*).*|(.*))`)

func rewriteRefresh(value string, replace Replacer) string {
	parts := refresh.FindStringSubmatch(value)
	if parts == nil {
		return value
	}
	reference := parts[2] + parts[3] + parts[4]
	if replaced := replace.apply(reference); replaced != reference {
		return parts[1] + "url=" + replaced
	}
	return value
}
