package compile_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/verify"
)

func mustRead(t *testing.T, text string) *compile.Model {
	t.Helper()
	m, err := compile.Read("m.flow", compile.Settings{}, func(string) ([]byte, error) { return []byte(text), nil })
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return m
}

// instanceOf is where a run of F goes, if its parameter o is "x". The run's id is "own".
func instanceOf(t *testing.T, m *compile.Model) string {
	t.Helper()
	home, err := m.Route(durable.Event{Kind: durable.Start, Run: "own", Name: "F", Input: []byte(`{"o": "x"}`)}, "")
	if err != nil {
		t.Fatal(err)
	}
	return home.Name
}

// Each case adds to a model that can be split. With a key it is split or refused, and without one split or shared.
func TestWhatCanBeSplit(t *testing.T) {
	const base = `id O = 2
state { m: map[O]bool, s: set[O], n: 0..2, l: list[O, 2], up: bool world, cap: 0..2 = any, k: 0..2 = 1 }
block Set(o: O) { m[o] = true }
`
	for _, c := range []struct{ clauses, call, more, blames string }{
		{},
		{clauses: "limit 1 each concurrency 1 each when !m[o] && k == 1", more: "crashes 1"},
		{call: "let p = o; P(p)", more: "proc P(a: O) { defer B(a) }\nblock B(b: O) writes s { s.add(b); s -= {b} }"},
		{call: "B(o)", more: "func f(a: O) -> bool = a in s\nblock B(b: O) ensures old(m[b]) {}\nlaw L before B: f(b)"},
		{more: "action A(p in s) { s.remove(p); m[p] = false }"},
		{more: "invariant I(a: O): m[a] || !(a in s)\nreachable R: len(s) == 2 && n == 0"},
		{more: "invariant I: (forall a in s: m[a]) && n == 0 && (idle implies forall a in O: !m[a])"},
		{call: "B()", more: "extern block B() { if up { mark slow } }\naction Flap() { up = !up }"},
		{more: "action Unrelated() { n = 1 }"},

		{call: "B()", more: "block B() { n = 1 }", blames: "copy of n"},
		{call: "B(o)", more: "block B(o: O) { if !(o in l) { l.push(o) } }", blames: "copy of l"},
		{call: "B()", more: "block B() { for a in O { m[a] = false } }", blames: "copy of m"},
		{call: "B(o)", more: "block B(o: O) { s.add(o); s.clear() }", blames: "copy of s"},
		{call: "B(o)", more: "block B(o: O) { s = {o} }", blames: "copy of s"},
		{call: "var p = o; p = B(); Set(p)", more: "extern block B() -> O { choose a in O; return a }", blames: "copy of m"},
		{call: "P(o); P(B())", more: "proc P(a: O) { Set(a) }\nextern block B() -> O { choose a in O; return a }", blames: "copy of m"},
		{more: "func f() -> bool = exists a in O: m[a]\nlaw L before Set: !f()", blames: "copy of m"},
		{call: "B()", more: "block B() requires forall a in O: m[a] {}", blames: "copy of m"},
		{clauses: "when !(exists a in O: m[a])", blames: "copy of m"},
		{clauses: "when cap > 0", blames: "copy of cap"},
		{call: "B()", more: "extern block B() reads cap {}", blames: "copy of cap"},
		{call: "B()", more: "extern block B() { up = true }", blames: "copy of up"},
		{call: "B(o)", more: "block B(o: O) { s.add(o) }\ninvariant I: len(s) <= 1", blames: "invariant I"},
		{more: "invariant I(a: O, b: O): m[a] && m[b] implies a == b", blames: "invariant I"},
		{more: "invariant I: exists a in O: !m[a]", blames: "invariant I"},
		{more: "stable I: forall a in O: m[a]", blames: "stable I"},
		{more: "action A() { n = 1 }\ninvariant I(a: O): m[a] implies n == 0", blames: "through invariant I"},
		{more: "action A(a: O, b: O) { m[a] = m[b] }", blames: "action A shares m"},
		{call: "B()", more: "block B() when !saw(done) { mark done }", blames: "`saw(done)`"},
		{clauses: "when idle", blames: "`idle`"},
		{more: "action A() when idle {}", blames: "`idle`"},
		{more: "serial", blames: "`serial`"},
		{more: "concurrency 1", blames: "`concurrency` of F"},
		{clauses: "concurrency 3", blames: "`concurrency` of F"},
		{clauses: "limit 1", blames: "`limit` of F"},
	} {
		rest := c.clauses + " {\nSet(o)\n" + c.call + "\n}\n" + c.more
		err := mustRead(t, base+"flow F(o: O) key o "+rest).MayBegin(false)
		if (err == nil) != (c.blames == "") || err != nil && !strings.Contains(err.Error(), c.blames) {
			t.Errorf("with a key got %v, want %q, for\n%s", err, c.blames, rest)
		}
		want := "x"
		if c.blames != "" {
			want = durable.SharedName
		}
		if got := instanceOf(t, mustRead(t, base+"flow F(o: O) "+rest)); got != want {
			t.Errorf("with no key the run goes to %s, want %s, for\n%s", got, want, rest)
		}
	}
}

func TestWhereARunGoes(t *testing.T) {
	const scalar = "id O = 1\nid C = 1\nstate { n: 0..1 }\nblock B() { n = 1 }\n"
	for _, c := range []struct{ model, want string }{
		{"flow F(o: O) key o limit 1 { B() }\nserial", "x"},
		{"flow G(p: O) key p { B() }\nflow F(o: O) { B() }", "x"},
		{"flow G(c: C) key c {}\nflow F(o: O) key o { B() }", "@O:x"},
		{"flow F(o: O) limit 1 { B() }", "@shared"},
		{"flow F(o: O) limit 1 {}", "x"},
		{"flow F(o: O) {}\nflow G() { B() }", "own"},
		{"flow F(o: O) {}\nserial", "@shared"},
		{"flow F(o: data) limit 1 { B() }\naction A() { n = 0 }", "own"},
		{"flow F(o: data) limit 1 { B() }\nflow G() {}", "@shared"},
		{"flow F(o: data) limit 2 { B() }", "@shared"},
		{"flow F(o: O) key o { B() }\naction A() { n = 0 }", "refused"},
		{"flow F(o: O) key o { B() }\nflow G(c: C) key c { B() }", "refused"},
		{"flow F(o: O) key o {}\nflow G() {}\nserial", "refused"},
	} {
		m := mustRead(t, scalar+c.model)
		got := instanceOf(t, m)
		if m.MayBegin(false) != nil {
			got = "refused"
		}
		if err := m.MayBegin(true); got != c.want || err != nil {
			t.Errorf("got %s, want %s, and with an instance named by hand %v, for\n%s", got, c.want, err, c.model)
		}
	}
}

func TestAKeyOfTwoParts(t *testing.T) {
	const model = "id O = 2\nstate { m: map[O]set[O] }\nflow F(a: O, b: O) key a, b { B(a, b) }\nblock B(a: O, b: O) "
	for body, sound := range map[string]bool{"{ m[a].add(b) }": true, "{ m[b].add(a) }": false, "{ m[a] = {} }": false} {
		if err := mustRead(t, model+body).MayBegin(false); (err == nil) != sound {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestNoFixLeadsToAnInstanceForEachRun(t *testing.T) {
	m := mustRead(t, "state { n: 0..1 }\nblock B() { n = 1 }\nflow F(o: 1..3) key o limit 1 { B() }")
	bad, _ := errors.AsType[*compile.BadModel](m.MayBegin(false))
	if fix := bad.Diagnostics[0].Fix.Title; strings.Contains(fix, "remove `key`") {
		t.Errorf("got the fix %q", fix)
	}
}

func TestInstancesNameTheCopies(t *testing.T) {
	m := mustRead(t, `id O = 1
state { paid: bool, total: 0..1 }
block Pay() { paid = true }
flow F(o: O) key o limit 1 { Pay() }
action Count() { total = 1 }`)
	want := []string{"each O gets its own copy of paid, the `limit` of F", "all runs share one copy of total"}
	if got := compile.Instances(m.Checked); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestValidateReportsWhatStopsExecution(t *testing.T) {
	const base = "id O = 2\nstate { w: bool world, ws: set[O] world, n: 0..1 }\nfunc f() -> bool = w\n" +
		"action Flip() when !w { w = true }\nextern block Ping() BINDING {}\n"
	for model, want := range map[string]diag.Code{
		"extern block B() when w patient {}\nflow F() { B() }":         compile.WorldGuard,
		"extern block B() requires !f() {}\nflow F() { B() }":          compile.WorldGuard,
		"extern block B() ensures w { w = true }\nflow F() { B() }":    compile.WorldGuard,
		"action A() when w { n = 1 }":                                  compile.WorldGuard,
		"action A(o in ws) { n = 1 }":                                  compile.WorldGuard,
		"block B() { n = 1 }\nflow F(o: O) key o { B() }":              compile.UnsoundKey,
		"block B() { either { n = 1 } or {} }\nflow F() { B() }":       compile.NotExecutable,
		"extern block B() -> bool { return w }\nflow F() { B() }":      "",
		"extern block Unused() when w {}\nflow F() limit 1 { Ping() }": "",
	} {
		for binding, want := range map[string]diag.Code{"via noop()": want, "": ""} {
			text := strings.Replace(base, "BINDING", binding, 1) + model
			read := func(string) ([]byte, error) { return []byte(text), nil }
			_, problems := compile.Validate(verify.Source{Path: "m.flow", Read: read})
			var got diag.Code
			for _, problem := range problems {
				got = cmp.Or(got, problem.Code)
			}
			if got != want {
				t.Errorf("got %q, want %q, for\n%s", got, want, text)
			}
		}
		if want == compile.WorldGuard {
			m := mustRead(t, strings.Replace(base, "BINDING", "", 1)+model)
			_, err := m.Check(t.Context(), compile.CheckOptions{})
			if _, bad := errors.AsType[*compile.BadModel](err); !bad || m.MayBegin(true) == nil {
				t.Errorf("the gate gave %v for\n%s", err, model)
			}
		}
	}
}
