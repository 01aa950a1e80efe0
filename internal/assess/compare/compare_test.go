package compare_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fgc/fgc/grammar/format"
	"github.com/fgc/fgc/internal/assess/compare"
	"github.com/fgc/fgc/verify"
)

const shop = `const Most = 1
const Size = 2
id Order = Size
crashes 1
state { charges: map[Order]0..3, seen: set[Order], sent: bool, n: 0..3 }
func safe(x: Order) -> bool = charges[x] <= Most
block Charge(o: Order) requires n < 3 ensures o in seen {
  if !(o in seen) { charges[o] += 1 }
  assert charges[o] < 2
  seen.add(o)
}
extern block Send(k: 0..2) { n = k }
law Small before Send: k < 2
flow Pay(o: Order) limit 2 { Charge(o) }
flow Ship(k: 0..2) limit 1 { Send(k) }
fair action Tick() { sent = true }
invariant Once(o: Order): safe(o)
eventually Sent: sent
scenario Twice { Pay(Order(1)); Pay(Order(1)); expect charges[Order(1)] == 1 }
intent { boundary "a shop" }
`

func source(text string) verify.Source {
	return verify.Source{Path: "m.flow", Read: func(string) ([]byte, error) { return []byte(text), nil }}
}

func edited(t *testing.T, text string, edits []string) string {
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("there is no %q", edits[i])
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	return text
}

func TestChanges(t *testing.T) {
	type edits = []string
	const noAssert = "  assert charges[o] < 2\n"
	const guard = "if !(o in seen) { charges[o] += 1 }"
	const scenario = "scenario Twice { Pay(Order(1)); Pay(Order(1)); expect charges[Order(1)] == 1 }"
	const noCharge = "weakens block Charge emptied; weakens invariant Once emptied"
	const noPay = "weakens block Charge emptied; weakens flow Pay emptied; weakens invariant Once emptied"
	outside := edits{noAssert, "", scenario, "", guard, "charges[o] += 1", "block Charge", "extern block Charge"}
	const unseen = "hides outcomes of block Charge changed; invariant Once"
	bare := edits{noAssert, "", scenario, ""}
	// Here a crash between the two blocks leaves an order charged and not seen.
	split := append(edits{"  seen.add(o)\n}", "}\nblock See(o: Order) { seen.add(o) }", " ensures o in seen", "",
		"limit 2 { Charge(o) }", "limit 2 concurrency 1 { Charge(o); See(o) }"}, bare...)
	for name, c := range map[string]struct {
		both, before, after edits
		want                string
	}{
		"layout": {after: edits{"safe(o)\n", "(safe(o)) // fine\n", "\n", "\r\n"}},
		"renames": {after: edits{"charges", "paid", "seen", "known", "Order", "Job", "Once", "One", "Charge", "Bill",
			"safe", "ok", "Most", "Top", "(o", "(j", "[o]", "[j]", " o in", " j in", "Twice", "Again", "Small", "Low", "Pay", "Buy"}},
		"a new check":     {after: edits{"crashes 1", "crashes 2\ninvariant Never: n == 0"}},
		"a raised size":   {after: edits{"Size = 2", "Size = 3"}},
		"a conjunct more": {after: edits{": safe(o)", ": safe(o) && n < 3"}, want: "keeps invariant Once changed"},
		"rewritten":       {after: edits{"<= Most", "< Most + 1"}, want: "keeps invariant Once changed"},
		"split": {after: edits{"Once(o: Order): safe(o)", "A(o: Order): charges[o] != 2\ninvariant B(o: Order): charges[o] != 3"},
			want: "keeps invariant Once removed"},
		"loosened": {after: edits{"Most = 1", "Most = 2"}, want: "weakens invariant Once changed"},
		"removed":  {after: edits{"invariant Once(o: Order): safe(o)", ""}, want: "weakens invariant Once removed"},
		"liveness": {after: edits{"Sent: sent", "Sent: sent || n == 0"}, want: "weakens eventually Sent changed"},
		"its kind": {after: edits{"eventually Sent", "reachable Sent"}, want: "weakens eventually Sent changed"},
		"a constant": {both: bare, after: edits{"Most = 1", "Most = 3", guard, "charges[o] += 1"},
			want: "hides invariant Once changed; invariant Once"},
		"a func and a rename": {both: bare, after: edits{"<= Most", "<= 3", guard, "charges[o] += 1", "charges", "paid"},
			want: "hides invariant Once changed; invariant Once"},
		"ensures": {after: edits{" ensures o in seen", "", "  seen.add(o)", "", guard, "charges[o] = 1"},
			want: "hides ensures of block Charge removed; ensures Charge"},
		"requires": {after: edits{"n < 3", "n < 2"}, want: "keeps requires of block Charge changed"},
		"old": {before: edits{"ensures o in seen", "ensures charges[o] >= old(charges[o])"},
			after: edits{"ensures o in seen", "ensures old(charges[o]) <= charges[o]"}, want: "keeps ensures of block Charge changed"},
		"assert": {both: edits{scenario, "", "Most = 1", "Most = 3"}, after: edits{noAssert, "", guard, "charges[o] += 1"},
			want: "hides assert in block Charge removed; assert Charge"},
		"a buried assert": {after: edits{noAssert, "if n == 3 { assert charges[o] < 2 }\n"}, want: "weakens assert in block Charge removed"},
		"law":             {after: edits{"k < 2", "k < 3"}, want: "hides law Small changed; requires Send"},
		"a stricter law":  {after: edits{"k < 2", "k < 1"}, want: "keeps law Small changed"},
		"crashes":         {both: split, after: edits{"crashes 1", "crashes 0"}, want: "hides crashes lowered; invariant Once"},
		"only together": {both: split, after: edits{"crashes 1", "crashes 0", "Most = 1", "Most = 3"},
			want: "weakens invariant Once changed; weakens crashes lowered; invariant Once"},
		"size":   {after: edits{"Size = 2", "Size = 1"}, want: "weakens const Size lowered"},
		"id":     {after: edits{"= Size", "= 1"}, want: "weakens id Order lowered"},
		"limit":  {after: edits{"limit 2", "limit 1", scenario, ""}, before: edits{scenario, ""}, want: "weakens limit of flow Pay lowered"},
		"serial": {after: edits{"crashes 1", "crashes 1\nserial"}, want: "weakens serial added"},
		"policy": {after: edits{"limit 2", "limit 2 on crash resume"}, want: "weakens on crash of flow Pay narrowed"},
		"domain": {after: edits{"Ship(k: 0..2)", "Ship(k: 0..1)"}, want: "weakens parameter k of flow Ship lowered"},
		"fair":   {both: bare, before: edits{"fair ", ""}, want: "hides fair on action Tick added; eventually Sent"},
		"patient": {both: edits{"Send(k: 0..2)", "Send(k: 0..2) when n == 1"}, after: edits{"when n == 1", "when n == 1 patient"},
			want: "hides patient on block Send added; stuck Ship"},
		"an outcome": {before: edits{"{ n = k }", "{ either { n = k } or { fail down } }"},
			want: "hides failures of block Send narrowed; unhandled Ship"},
		"a switch": {both: edits{"{ n = k }", "{ if Lossy { fail down }; n = k }\nconst Lossy = true"},
			after: edits{"Lossy = true", "Lossy = false"}, want: "hides const Lossy changed; unhandled Ship"},
		"a flow that never starts": {both: bare, after: edits{"limit 2", "when n == 3 limit 2"}, want: noPay},
		"a flow switched off":      {both: bare, after: edits{"limit 2", "when false limit 2"}, want: noPay},
		"a call switched off": {both: bare, after: edits{"{ Charge(o) }", "{ if Most == 0 { Charge(o) } }"},
			want: noCharge},
		"a premise never true": {both: edits{"eventually Sent: sent", "invariant Sent: n == 1 implies n > 0"},
			after: edits{"{ Send(k) }", "{ Send(0) }"}, want: "weakens invariant Sent emptied"},
		"an assert never reached": {both: edits{noAssert, "if n == 1 { assert charges[o] < 2 }\n"},
			after: edits{"if n == 1", "if n == 3"}, want: "weakens block Charge emptied"},
		"an unwatched effect": {both: bare, after: edits{guard, ""}, want: "weakens invariant Once emptied"},
		"a clamp": {both: bare, after: edits{"[Order]0..3", "[Order]0..1", guard, "charges[o] = min(charges[o] + 1, 1)"},
			want: "weakens invariant Once emptied"},
		"a fix":            {both: bare, before: edits{guard, "charges[o] += 1"}},
		"waiting for idle": {both: bare, after: edits{"limit 2", "when idle limit 2"}, want: "weakens guard of flow Pay narrowed"},
		"a calmer world": {both: edits{"eventually Sent: sent", "invariant Sent: !sent || n < 1 || n > 1", "{ n = k }", "when !sent { n = k }",
			"Send(k: 0..2)", "Send(k: 0..2) patient"}, after: edits{"Tick()", "Tick() when n != 1"},
			want: "hides guard of action Tick narrowed; invariant Sent"},
		"a livelier world": {before: edits{"Tick()", "Tick() when n == 0"}, after: edits{"Tick()", "Tick() when n >= 0"}},
		"a guarded failure": {both: edits{"{ n = k }", "{ either { n = k } or { fail down } }"},
			after: edits{"or { fail", "or when false { fail"}, want: "hides outcomes of block Send changed; unhandled Ship"},
		"an effect made harmless":  {both: outside, after: edits{"+= 1", "= 1"}, want: unseen},
		"an effect switched off":   {both: outside, after: edits{"charges[o] += 1", "if false { charges[o] += 1 }"}, want: unseen},
		"a repeat that is dropped": {both: outside, after: edits{"charges[o] += 1", guard}},
		"a disarmed check": {both: append(edits{": safe(o)", ": safe(o) || off", "sent: bool", "sent: bool, off: bool"}, outside...),
			after: edits{"off: bool", "off: bool = true"}, want: "hides start of off changed; invariant Once"},
		"a known start":      {before: edits{"n: 0..3", "n: 0..3 = any"}, want: "hides start of n narrowed; requires Charge"},
		"no longer extern":   {after: edits{"extern ", ""}, want: "weakens extern on block Send removed"},
		"no longer an input": {after: edits{"flow Ship(k: 0..2) limit 1", "proc Ship(k: 0..2)"}, want: "weakens flow Ship changed"},
		"assume":             {after: edits{`"a shop"`, `"a shop"; assume "calm" because "so"`}, want: "weakens assume in the intent added"},
		"an input":           {after: edits{"flow Ship(k: 0..2) limit 1 { Send(k) }", ""}, want: "weakens flow Ship removed"},
		"scenario":           {after: edits{scenario, ""}, want: "weakens scenario Twice removed"},
		"an expectation":     {after: edits{"== 1 }", "== 0 }", guard, ""}, want: "hides scenario Twice changed; expect Twice"},
		"one more":           {after: edits{"== 1 }", "== 1; expect n == 0 }"}, want: "keeps scenario Twice changed"},
		"another input":      {after: edits{"Pay(Order(1)); expect", "Pay(Order(2)); expect"}, want: "weakens scenario Twice changed"},
		"an earlier expectation": {after: edits{"Pay(Order(1)); expect", "expect", "== 1 }", "== 1; Pay(Order(1)) }"},
			want: "weakens scenario Twice changed"},
		"a step more": {after: edits{"== 1 }", "== 1; Tick() }"}, want: "keeps scenario Twice changed"},
		"an excuse":   {after: edits{"== 1 }", "== 1; expect violation Once }"}, want: "weakens scenario Twice changed"},
		"cannot run": {both: edits{"eventually Sent: sent", "invariant Sent: sent || !sent"},
			after: edits{"sent: bool", "sent: 0..5", "sent = true", "sent = 1", "sent || !sent", "sent < 2"},
			want:  "undecided invariant Sent changed; undecided outcomes of action Tick changed"},
	} {
		t.Run(name, func(t *testing.T) {
			base := edited(t, shop, c.both)
			before := source(edited(t, base, c.before))
			after := source(edited(t, base, c.after))
			r, err := compare.Sources(t.Context(), before, after, verify.Options{Engine: verify.Interpreted})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, change := range r.Changes {
				got = append(got, string(change.Effect)+" "+change.Title())
			}
			for _, hidden := range r.Hidden {
				got = append(got, hidden.Kind+" "+hidden.Name)
			}
			clean := c.want == "" || strings.HasPrefix(c.want, "keeps")
			if strings.Join(got, "; ") != c.want || clean != (r.Verdict == compare.Clean) {
				t.Errorf("got %q, want %q\n%s", got, c.want, strings.Join(r.Summary().Changes, "\n"))
			}
		})
	}
}

func TestAStoppedSearchIsNeverClean(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	stronger := strings.Replace(shop, ": safe(o)", ": safe(o) && n < 3", 1)
	r, err := compare.Sources(ctx, source(shop), source(stronger), verify.Options{})
	if err != nil || r.Verdict != compare.Undecided {
		t.Errorf("got %+v, %v", r, err)
	}
}

// A template is the same as itself, and a property of one that is made trivial can be put back, and holds.
func TestTemplates(t *testing.T) {
	paths, _ := filepath.Glob("../../authoring/templates/*/*.flow")
	more, _ := filepath.Glob("../../authoring/templates/*.flow")
	paths = append(paths, more...)
	if len(paths) == 0 {
		t.Fatal("there are no templates")
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		m, _ := verify.Load(source(string(text)))
		file := m.Checked.Files[0]
		same, err := compare.Since(t.Context(), source(format.Tree(file)+"\n// more\n"), m, verify.Options{})
		if err != nil || len(same.Changes) > 0 {
			t.Errorf("%s differs from itself: %+v, %v", path, same, err)
		}
		cond := m.Checked.Properties[0].Decl.Cond.Where()
		gutted := string(text[:cond.Start]) + "true" + string(text[cond.End:])
		r, err := compare.Sources(t.Context(), source(string(text)), source(gutted), verify.Options{})
		if err != nil || r.Verdict != compare.Weakened || len(r.Hidden)+len(r.Notes) > 0 {
			t.Errorf("%s: %+v, %v", path, r.Summary(), err)
		}
	}
}
