package jinja_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fgc/fgc/binding/jinja"
)

func TestLongMembersAreValuesLikeAnyOther(t *testing.T) {
	long := "[" + strings.Repeat(`{"n":1,"n":2},`, 999) + `{"n":3}]`
	names := &jinja.Dict{}
	must(0, names.SetJSON("d", fmt.Appendf(nil, `{"a": %s, "b": %[1]s}`, long)))
	const source = `{{ d.a | length }} {{ d.values() | map("length") | sum }} {{ d.b | sum(attribute="n") }} ` +
		`{{ d.a == d.b }} {{ d.a[-1] | tojson }} {{ d.b[0] | length }} {{ dict(d).b[1].keys() | first }}`
	got := must(must(jinja.ParseTemplate(source)).Render(jinja.Merge(names), nil))
	if want := `1000 2000 2001 True {"n": 3} 1 n`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFaultInALongMemberShowsAtOnce(t *testing.T) {
	for _, bad := range []string{"1e999", strings.Repeat("9", 2000), strings.Repeat("[", 200) + strings.Repeat("]", 200)} {
		text := fmt.Appendf(nil, `{"a": [%q, %s]}`, strings.Repeat("x", 5000), bad)
		if _, err := jinja.FromJSON(text); err == nil {
			t.Errorf("%.20s is taken", bad)
		}
	}
}
