package durable_test

import (
	"testing"

	"github.com/fgc/fgc/durable"
)

func TestOnlyARunOfTheFirstRulesIsUnconfined(t *testing.T) {
	h := newHost(t, "crashes 0\nextern block Deploy() {}\nflow F() { Deploy() }")
	old := start("old", "", "")
	old.Rules = durable.FirstRules
	h.apply(old)
	h.apply(start("new", "", ""))
	if !h.calls["old"].Unconfined || h.calls["new"].Unconfined {
		t.Errorf("the calls are %+v", h.calls)
	}
}

func TestAnUnsureFailureIsTakenOnlyIfTheModelAllowsForItsEffect(t *testing.T) {
	for body, taken := range map[string]bool{
		"either {} or { fail error }":                                                                true,
		"either { page = any } or { fail error }":                                                    true,
		"paid = true; either {} or { fail error }":                                                   true,
		"either { charged = true; paid = true } or { charged = true; fail error } or { fail error }": true,
		"either { paid = true } or { fail error }":                                                   false,
		"either { charged = true } or { fail error }":                                                false,
		"either { charged = true } or { charged = true; fail reset } or { fail error }":              false,
		"either { paid = true } or { paid = true; mark landed; fail error } or { fail error }":       false,
	} {
		h := newHost(t, `crashes 0
state { paid: bool, page: data, charged: bool world }
extern block Charge() { `+body+` }
flow F() limit 1 { for i in 1..2 { try { Charge() } catch {} } }`)
		h.apply(start("a", "", ""))
		h.reply("a", `{"fail": "error", "unsure": true}`)
		if taken {
			h.calling("a", "Charge a-1 1")
		}
		if run := h.in.Run("a"); taken != (run.Calls == 2) || taken == (run.Freeze == durable.Unknown) {
			t.Errorf("with %s the run is %+v", body, run)
		}
	}
}
