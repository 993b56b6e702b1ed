package login

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

func TestALinkActsByAWholeVerbOrAToken(t *testing.T) {
	acting := `/logout /Log-Out/ /users/sign_out /account/LogOff /%6Cogout /logout.php /auth/signout.aspx?next=/ /logout;jsessionid=1
		/wiki/Special:UserLogout /index.php?title=Special%3AUserLogout&returnto=A /wiki/Spezial:Abmelden /fr/d%C3%A9connexion
		/beds/7/delete /cart/remove/3 /unsubscribe?id=1 /?logout /?logout=1 /?a=1;do=log+out /?r=site/logout /?do[delete]=1
		/?action=delete /?action=watch /?do=edit /?action=deleteComment /?op=DELETE_POST /?task=user.logout /?action=log-out /?add-to-cart=3
		/?_wpnonce=5f /?do=x&sectok=1 /?csrf_token=1 /?authenticity_token=1 /?_token=1 /?token=1%2B%5C /?sesskey=1`
	harmless := `/ /blog/how-to-delete-weeds /docs/sql-delete.html /logout-button-design /removed /blogout /deleted/items /watch?v=1
		/?title=Leek&action=history /?q=how+to+delete+weeds /?do=login&sectok= /?token=page2 /?tok=1&media=a.png /?tag=like /100%`
	for links, want := range map[string]bool{acting: true, harmless: false} {
		for link := range strings.FieldsSeq(links) {
			if why := LinkActs(weburl.URL("https://delete.test" + link)); (why != "") != want {
				t.Errorf("%s: got %q", link, why)
			}
		}
	}
}

func TestACallActsByAVerbAlone(t *testing.T) {
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded; charset=UTF-8"}}
	for _, c := range []struct {
		path   string
		header http.Header
		body   string
		want   string
	}{
		{path: "/api/logout", want: `its path has "logout"`},
		{path: "/api/posts?_wpnonce=1"},
		{path: "/api.php", header: form, body: "action=watch&title=Leek", want: `its query has "action=watch"`},
		{path: "/beds/7", header: form, body: "_method=DELETE", want: `its query has "_method=DELETE"`},
		{path: "/ajax.php", header: form, body: "action=load_more&nonce=1"},
		{path: "/beds/7", header: http.Header{"X-Http-Method-Override": {"PUT"}}, want: `it stands for a "PUT" request`},
	} {
		if got := CallActs(weburl.URL("https://a.test"+c.path), c.header, []byte(c.body)); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.path, c.body, got, c.want)
		}
	}
}
