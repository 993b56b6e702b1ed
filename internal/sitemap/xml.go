package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"

	"golang.org/x/net/html/charset"
)

func (s *Sitemap) readXML(body []byte) error {
	d := xml.NewDecoder(bytes.NewReader(body))
	d.Strict = false
	d.CharsetReader = charset.NewReaderLabel
	var list *[]string
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		switch {
		case !ok:
		case list == nil && start.Name.Local == "urlset":
			list = &s.Pages
		case list == nil && start.Name.Local == "sitemapindex":
			list = &s.Sitemaps
		case list == nil:
			return ErrNotSitemap
		case start.Name.Local == "loc":
			var loc string
			if err := d.DecodeElement(&loc, &start); err != nil {
				return err
			}
			if err := s.add(list, loc); err != nil {
				return err
			}
		}
	}
}
