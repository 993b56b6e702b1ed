package plain

import "testing"

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", "\tx": "'\tx",
		"\r=1": "'=1", "\ufeff=1": "'\ufeff=1",
		"a;=1+1": "a;'=1+1", `a; "=1`: `a;' "=1`, "a\t@b": "a\t'@b", "a\n =1": "a\n' =1", ";;+1;-1": ";;'+1;'-1",
		"\x1b[2J\xff": "\ufffd[2J\ufffd", "a-b; c=d,=e": "a-b; c=d,=e", "": "",
	} {
		if got := Cell(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
