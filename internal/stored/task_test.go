package stored

import (
	"reflect"
	"testing"
)

func TestATaskComesBackAsItWas(t *testing.T) {
	for _, task := range []Task{
		{},
		{From: "http://a.test/é"},
		{From: `http://a.test/?a&b="c"\`},
		{From: "http://a.test/", Route: "#/about"},
		{Kind: Sitemap, From: "http://a.test/"},
	} {
		var got Task
		if err := got.Decode(Encode(task)); err != nil || !reflect.DeepEqual(got, task) {
			t.Errorf("%+v came back as %+v, %v", task, got, err)
		}
	}
}
