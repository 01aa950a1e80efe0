package durable_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fgc/fgc/durable"
)

func TestAnEmptyArrayIsAnArrayEverywhere(t *testing.T) {
	const model = `state { seen: data append %s, copied: data }
block Seen() -> data { copied = seen; return seen }
extern block Count(xs: data) reads seen {}
flow Main() limit 1 { Count(Seen()) }`
	for init, input := range map[string]string{"": "", "= any": `{"seen": null}`} {
		h := newHost(t, strings.Replace(fmt.Sprintf(model, init), "append = any", "= any append", 1))
		h.apply(start("a", "", input))
		h.holds("seen", `[]`)
		h.holds("copied", `[]`)
		if call := h.calls["a"]; marshal(call.Args)+marshal(call.Fields) != `{"xs":[]}{"seen":[]}` {
			t.Errorf("the call has %s and %s", marshal(call.Args), marshal(call.Fields))
		}
	}
}

func TestAHandlerIsSentAnArrayUnlessItsBlockOnlyPushes(t *testing.T) {
	for block, sent := range map[string]bool{
		`{ log.push(any) }`:                                 false,
		`writes log { log.push(any) }`:                      false,
		`reads log writes log { log.push(any) }`:            true,
		`-> data { log.push(any); return log }`:             true,
		`{ log.push(log) }`:                                 true,
		`via print(msg: "{{ log[0] }}") { log.push(any) }`:  true,
		`via print(msg: "nothing of it") { log.push(any) }`: false,
	} {
		for _, rules := range []durable.Rules{durable.FirstRules, durable.NewestRules} {
			h := newHost(t, "state { log: data append }\nextern block Ask() "+block+"\nflow F() limit 1 { Ask() }")
			event := start("a", "", "")
			event.Rules = rules
			h.apply(event)
			want := ""
			if sent || rules == durable.FirstRules {
				want = "[]"
			}
			if got := string(h.calls["a"].Fields["log"]); got != want {
				t.Errorf("%s under rules %d: got %q", block, rules, got)
			}
		}
	}
}

func TestTheLogHasTheDigestOfTheWholeArray(t *testing.T) {
	const model = `state { log: data = any append }
action One(d: data) { log.push(d) }
action Two(d: data) { log.push(d); log.push(d) }`
	random := rand.New(rand.NewPCG(1, 2))
	for first, elements := range map[string][]string{`null`: nil, `[]`: nil, `7`: {`7`}, `[1,[2]]`: {`1`, `[2]`}} {
		h := newHost(t, model)
		for range 20 {
			element := `"` + strings.Repeat("<", random.IntN(100)) + `"`
			action := "One"
			elements = append(elements, element)
			if random.IntN(2) == 0 {
				action = "Two"
				elements = append(elements, element)
			}
			h.apply(signal(action, fmt.Sprintf(`{"d": %s, "log": %s}`, element, first)))
			want := "[" + strings.Join(elements, ",") + "]"
			h.holds("log", want)
			if len(want) > 256 {
				want = fmt.Sprintf(`{"$sha256":"%x","bytes":%d}`, sha256.Sum256([]byte(want)), len(want))
			}
			if got := h.entries[len(h.entries)-1].Writes["log"]; string(got) != want {
				t.Fatalf("the log has %s, want %s", got, want)
			}
		}
	}
}

func TestAPushLeavesEarlierArraysAsTheyWere(t *testing.T) {
	base := durable.NewPayload(json.RawMessage(`[1]`)).Push(1, json.RawMessage(`2`))
	left := base.Push(2, json.RawMessage(`3`))
	right := base.Push(2, json.RawMessage(`"four"`))
	if got := marshal([]durable.Payload{base, left, right, {}}); got != `[[1,2],[1,2,3],[1,2,"four"],null]` {
		t.Errorf("got %s", got)
	}
}
