package content

import (
	"slices"
	"strconv"
	"strings"
)

// appearance is what the page itself says of how an element is shown. Linked stylesheets are not read.
type appearance struct {
	// hidden says that the element is not shown when the page opens. A click may show it.
	hidden bool
	// ariaHidden says that screen readers are told to skip it.
	ariaHidden bool
	// disguised says that it is shown where or how nobody can see it, such as off the screen.
	disguised bool
	// tiny says that its font is too small to see. An element within it may set another size.
	tiny bool
	// struck says that its text is struck out.
	struck bool
	// keepsLines and joinsLines say whether line ends in its text are shown. With neither, it does as its parent does.
	keepsLines, joinsLines bool
	// setsApart says that it lays its children out side by side, so that their words do not join.
	setsApart bool
}

// An inlineStyle is the declarations of a style attribute, in lower case and without spaces.
type inlineStyle []cssDeclaration

type cssDeclaration struct{ property, value string }

func parseStyle(attribute string) (style inlineStyle) {
	attribute = strings.Map(func(r rune) rune {
		if r <= ' ' {
			return -1
		}
		return r
	}, strings.ToLower(attribute))
	for text := range strings.SplitSeq(attribute, ";") {
		if property, value, ok := strings.Cut(text, ":"); ok {
			style = append(style, cssDeclaration{property, strings.TrimSuffix(value, "!important")})
		}
	}
	return style
}

// get returns the last value that is given to any of the properties.
func (s inlineStyle) get(properties ...string) string {
	for _, d := range slices.Backward(s) {
		if slices.Contains(properties, d.property) {
			return d.value
		}
	}
	return ""
}

// readUtilityClasses knows the classes of Tailwind and Bootstrap that stand for one declaration.
func (b *box) readUtilityClasses() {
	if !strings.Contains(b.class, "line-through") && !strings.Contains(b.class, "whitespace-") {
		return
	}
	for name := range strings.FieldsSeq(b.class) {
		b.struck = b.struck || name == "line-through" || name == "text-decoration-line-through"
		b.keepsLines = b.keepsLines || strings.HasPrefix(name, "whitespace-pre") || name == "whitespace-break-spaces"
	}
}

func (b *box) readStyle(style inlineStyle) {
	b.hidden = b.hidden || style.hides() || isAtMost(style.get("opacity"), 0) && !fadesIn(b, style)
	b.disguised = slices.ContainsFunc(style, style.disguises)
	b.setsApart = slices.Contains([]string{"flex", "inline-flex", "grid", "inline-grid"}, style.get("display"))
	b.tiny = isAtMost(style.get("font-size"), 1)
	b.struck = b.struck || strings.Contains(style.get("text-decoration", "text-decoration-line"), "line-through")
	switch style.get("white-space", "white-space-collapse") {
	case "pre", "pre-wrap", "pre-line", "break-spaces", "preserve", "preserve-breaks":
		b.keepsLines = true
	case "normal", "nowrap", "collapse":
		b.joinsLines = true
	}
}

// offScreen is the offset, in pixels, that takes an element out of any window.
const offScreen = -999

func (s inlineStyle) hides() bool {
	visibility, overflow := s.get("visibility", "content-visibility"), s.get("overflow", "overflow-x", "overflow-y")
	// A frame for a video or a picture has no height but its padding.
	isFlat := isAtMost(s.get("height", "max-height"), 1) && s.get("padding-top", "padding-bottom") == ""
	return s.get("display") == "none" || visibility == "hidden" || visibility == "collapse" ||
		(overflow == "hidden" || overflow == "clip") && (isFlat || isAtMost(s.get("width", "max-width"), 1))
}

func (s inlineStyle) disguises(d cssDeclaration) bool {
	switch d.property {
	case "left", "right", "top", "text-indent", "margin-left", "margin-top":
		return isAtMost(d.value, offScreen)
	case "clip":
		return strings.HasPrefix(d.value, "rect(") && strings.Trim(d.value, "rect(01px,)") == ""
	case "clip-path":
		return d.value == "inset(50%)" || d.value == "inset(100%)" || d.value == "circle(0)"
	case "transform":
		return d.value == "scale(0)"
	case "color":
		// Transparent letters may show a gradient behind them.
		background := s.get("background", "background-color", "background-image")
		isColor := !slices.Contains([]string{"", "inherit", "initial", "unset", "revert"}, d.value)
		return isColor && d.value == background || d.value == "transparent" && background == ""
	}
	return false
}

// fadesIn reports whether a transparent element is only waiting for its animation. Webflow marks those with an attribute.
func fadesIn(b *box, style inlineStyle) bool {
	return style.get("transform", "transition", "animation", "will-change", "filter") != "" || b.has("data-w-id")
}

var pixelsPerUnit = map[string]float64{"": 1, "px": 1, "pt": 1, "em": 16, "rem": 16, "%": 10, "vw": 10, "vh": 10}

// isAtMost reports whether a value is a length of at most so many pixels.
func isAtMost(value string, pixels float64) bool {
	number := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	scale, known := pixelsPerUnit[value[len(number):]]
	if number == "" || !known {
		return false
	}
	n, err := strconv.ParseFloat(number, 64)
	return err == nil && n*scale <= pixels
}
