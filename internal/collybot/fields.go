package collybot

import (
	"net/http"
	"reflect"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/storage"
)

// colly offers no way to read some of a collector's settings, or to run its other callbacks without OnRequest.
// So a few of its private fields are reached by name, all in this file.

const requestCallbacks, headersCallbacks = "requestCallbacks", "requestHeadersCallbacks"

// hasKnownFields reports whether this version of colly has them all.
func hasKnownFields() bool {
	c := defaults()
	backend := field(c, "backend")
	return backend.Kind() == reflect.Pointer && backend.Elem().Kind() == reflect.Struct &&
		hasType[*http.Client](backend.Elem().FieldByName("Client")) &&
		hasType[[]*colly.LimitRule](backend.Elem().FieldByName("LimitRules")) &&
		hasType[[]colly.RequestCallback](field(c, requestCallbacks)) &&
		hasType[[]colly.RequestCallback](field(c, headersCallbacks)) &&
		hasType[storage.Storage](field(c, "store")) &&
		field(c, "redirectHandler").Kind() == reflect.Func
}

func hasType[T any](v reflect.Value) bool { return v.IsValid() && v.Type() == reflect.TypeFor[T]() }

func field(c *colly.Collector, name string) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByName(name)
}

func isReady(c *colly.Collector) bool { return c != nil && !field(c, "backend").IsNil() }

// ClientField returns the field that SetClient sets.
func ClientField(c *colly.Collector) **http.Client {
	return (**http.Client)(field(c, "backend").Elem().FieldByName("Client").Addr().UnsafePointer())
}

func clientOf(c *colly.Collector) *http.Client { return *ClientField(c) }

func callbacksOf(c *colly.Collector, name string) *[]colly.RequestCallback {
	return (*[]colly.RequestCallback)(field(c, name).Addr().UnsafePointer())
}

func hasLimits(c *colly.Collector) bool {
	return field(c, "backend").Elem().FieldByName("LimitRules").Len() > 0
}

func hasRedirectHandler(c *colly.Collector) bool { return !field(c, "redirectHandler").IsNil() }

func hasOwnStorage(c *colly.Collector) bool {
	return !hasType[*storage.InMemoryStorage](field(c, "store").Elem())
}
