package durable

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// An idempotency key belongs to an effect, not to a call. A flow that tries again after a timeout makes a new call,
// and whoever gets it must be able to see that it asks for the same thing. So a run remembers the key of each effect
// that may have come about unreported, and sends that key until a call for the effect has plainly succeeded. A clean
// failure in between settles nothing, as it says nothing of the call before it.

// Keying is what decides the idempotency keys of a block's calls.
type Keying struct {
	// Params lists the parameters in the block's `key` clause.
	Params []int
	// Unclear lists the marks of the failures after which its effect may have come about.
	Unclear []int
}

// keyFor is the idempotency key of a run's newest call.
func (t *turn) keyFor(run *Run, args machine.Value) string {
	block := t.blockOf(run)
	if t.rules.sharesKeys() && len(run.Unclear) > 0 {
		if key, found := run.Unclear[t.effectOf(block, args)]; found {
			return key
		}
	}
	if params := t.facts.Keys[block].Params; len(params) > 0 {
		parts := []any{t.Model, t.Blocks[block].Name}
		for _, i := range params {
			parts = append(parts, t.canonical(args.Field(i)))
		}
		return digestOf(parts)
	}
	return run.ownKey(run.Calls)
}

// noteEffect remembers or forgets the key of a run's pending call, before the run takes its step with the outcomes
// that a reply stands for. It does so under the first rules too, for the calls that the run makes under later ones.
func (t *turn) noteEffect(run *Run, matched []*machine.Outcome, unsure bool) {
	block := t.blockOf(run)
	keying := t.facts.Keys[block]
	if len(keying.Params) > 0 {
		return
	}
	o := matched[0]
	failed := o.Failed >= 0
	intent := run.Intent()
	switch {
	case failed && (unsure || intent.Repeated || slices.Contains(keying.Unclear, o.Failed)), !failed && t.hidesEffect(run, o):
		run.keepKey(t.effectOf(block, o.CallArgs), intent.Key)
	case !failed && len(run.Unclear) > 0:
		run.Unclear = maps.Clone(run.Unclear)
		delete(run.Unclear, t.effectOf(block, o.CallArgs))
	}
}

// keepKey remembers the key of an effect that may have come about unreported, unless the run has one for it.
func (r *Run) keepKey(effect, key string) {
	unclear := map[string]string{effect: key}
	maps.Copy(unclear, r.Unclear)
	r.Unclear = unclear
}

// LacksKeys reports whether an instance may have been stored without the keys of its runs' unclear calls, as format 1
// was. Rebuild it with a Replay before it takes an event.
func (in *Instance) LacksKeys() bool {
	return !in.Latest.sharesKeys() && slices.ContainsFunc(in.Runs, func(run Run) bool { return run.Calls > len(run.Intents) })
}

// hidesEffect reports whether a result leaves open if the call did anything, as a `false` does that stands both for a
// request that was lost and for a reply that was. The model then gives it with and without a change to the world.
func (t *turn) hidesEffect(run *Run, reported *machine.Outcome) bool {
	if !overlap(t.Blocks[t.blockOf(run)].Writes, t.World) {
		return false
	}
	readsAlike := func(o *machine.Outcome) bool { return t.readAlike(o, reported) }
	world := t.MaskOf(t.worldFields())
	for _, state := range t.candidates() {
		outcomes := withoutCrash(t.advances([][]uint64{state}, run))
		alike := filter(t.agreeing(outcomes, reported), readsAlike)
		idle := filter(alike, func(o *machine.Outcome) bool { return world.Agree(o.Next, state) })
		if len(idle) > 0 && len(idle) < len(alike) {
			return true
		}
	}
	return false
}

// effectOf identifies what a call asks for: its block and its arguments. Data counts by its value, not by its handle.
func (t *turn) effectOf(block int, args machine.Value) string {
	return digestOf([]any{t.Blocks[block].Name, t.canonical(args)})
}

// canonical decodes a value as its handler gets it. Encoded again, it is the same however its data was spelled.
func (t *turn) canonical(v machine.Value) (decoded any) {
	text := v.AppendJSON(nil, codec{Instance: t.in, pin: true})
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		panic("durable: a value is not JSON: " + err.Error())
	}
	return decoded
}

// digestOf is 32 hexadecimal digits, which any header can hold. Other systems store them, so the form must not change.
func digestOf(parts []any) string {
	text, _ := Marshal(parts) // Decoded JSON always encodes.
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}
