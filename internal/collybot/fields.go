package collybot

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"github.com/gocolly/colly/v2"
)

// colly offers no way to read a collector's client, or to run its other callbacks without OnRequest. So two of its
// private fields are reached by name. check refuses a version of colly that lacks them.

func field(c *colly.Collector, name string) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByName(name)
}

func clientOf(c *colly.Collector) *http.Client {
	return (*http.Client)(field(c, "backend").Elem().FieldByName("Client").UnsafePointer())
}

func requestCallbacksOf(c *colly.Collector) *[]colly.RequestCallback {
	return (*[]colly.RequestCallback)(field(c, "requestCallbacks").Addr().UnsafePointer())
}

func hasType[T any](v reflect.Value) bool { return v.IsValid() && v.Type() == reflect.TypeFor[T]() }

// check names each setting of a collector that cannot hold, with what to use instead.
func check(c *colly.Collector) error {
	backend := field(c, "backend")
	if backend.Kind() == reflect.Pointer && backend.IsNil() {
		return errors.New("the Collector is not ready: make it with colly.NewCollector")
	}
	if backend.Kind() != reflect.Pointer || !hasType[*http.Client](backend.Elem().FieldByName("Client")) ||
		!hasType[[]*colly.LimitRule](backend.Elem().FieldByName("LimitRules")) || !hasType[[]colly.RequestCallback](field(c, "requestCallbacks")) {
		return errors.New("this version of colly cannot be run as a Collector: require colly v2.3.0")
	}
	var problems []error
	for _, setting := range []struct {
		isSet        bool
		name, wayOut string
	}{
		{backend.Elem().FieldByName("LimitRules").Len() > 0, "Limit", "set the Crawler's Delay and PerHost"},
		{clientOf(c).Transport != nil, "SetProxy, WithTransport or fetch.NewCollector", "use colly.NewCollector, and the Crawler's Proxy or Transport"},
		{c.AllowURLRevisit, "AllowURLRevisit", "a crawl makes each request once; the Crawler's Refresh revisits"},
		{c.MaxRequests > 0, "MaxRequests", "set the Crawler's MaxPages"},
		{c.CacheDir != "", "CacheDir", "give the Crawler a Store"},
		{c.CheckHead, "CheckHead", "drop it; the Crawler's MaxBytes ends a large download"},
	} {
		if setting.isSet {
			problems = append(problems, fmt.Errorf("a Collector cannot have %s: %s", setting.name, setting.wayOut))
		}
	}
	return errors.Join(problems...)
}
