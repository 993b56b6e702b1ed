package plain

import "testing"

func TestText(t *testing.T) {
	if got, want := Text("é\x1b[2J\n\xff\u009b\u202e"), `é\x1b[2J\x0a\xff\u009b\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
