//go:build linux

package main

import "fmt"

// drawChart returns an SVG with one bar for each crawler's pages a second.
func drawChart(results []result) []byte {
	const row, top, left, longest = 34, 40, 110, 420
	most := 1.0
	for _, r := range results {
		most = max(most, r.pagesPerSec)
	}
	svg := fmt.Appendf(nil,
		`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="620" height="%d" font-family="sans-serif" font-size="14">
<title>Pages a second</title><rect width="100%%" height="100%%" fill="#fff"/><text x="10" y="24" font-weight="bold">Pages a second</text>
`, top+row*len(results)+6)
	for i, r := range results {
		y, width, fill := top+row*i, longest*r.pagesPerSec/most, "#9aa5b1"
		if r.name == "mannerbot" {
			fill = "#1f6feb"
		}
		svg = fmt.Appendf(svg,
			`<text x="10" y="%d">%s</text><rect x="%d" y="%d" width="%.0f" height="24" fill="%s"/>`+
				`<text x="%.0f" y="%[1]d">%.0[8]f</text>`+"\n",
			y+17, r.name, left, y, width, fill, left+width+8, r.pagesPerSec)
	}
	return append(svg, "</svg>\n"...)
}
