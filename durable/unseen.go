package durable

import (
	"fmt"
	"slices"
)

// A block that writes no state may still send an email. The model cannot see that, so a retry is free to leave such a
// call out or to come to it later. It must not do the same thing again in other words, or under a new key.

// Handling is what a block's binding says of its handler.
type Handling struct {
	// Acts says that a call may do something in the world.
	Acts bool
	// Formula is the binding's text, if that only computes.
	Formula string
}

// describeOutcome notes what a retry needs to know of the outcome of a run's pending call.
func (t *turn) describeOutcome(run *Run, made *Made) {
	block := t.blockOf(run)
	handling := t.facts.Handlers[block]
	reply := made.Reply
	if handling.Formula != "" && !made.Effect {
		made.Formula = digestOf([]any{handling.Formula})
	}
	if reply != nil && reply.Fail == "" {
		made.Acted = handling.Acts
		return
	}
	isTheFailure := func(mark int) bool { return t.Marks[mark].Name == reply.Fail }
	unclear := reply == nil || reply.Unsure || run.Intent().Repeated ||
		slices.ContainsFunc(t.facts.Keys[block].Unclear, isTheFailure)
	if outcomes := t.advances(t.candidates(), run); unclear && len(outcomes) > 0 {
		made.Unclear = t.effectOf(block, outcomes[0].CallArgs)
		made.Acted = handling.Acts && reply != nil
	}
}

// isOutdated reports whether an earlier call only computed, and by another formula than its block has now.
func (t *turn) isOutdated(earlier *Made, block int) bool {
	return earlier.Formula != "" && earlier.Formula != digestOf([]any{t.facts.Handlers[block].Formula})
}

// freezeBeforeRepeat freezes a run whose next call may do again what the run that it retries has done, and reports
// whether it did. A person is asked once for each block.
func (t *turn) freezeBeforeRepeat(run *Run) bool {
	block := t.blockOf(run)
	name := t.Blocks[block].Name
	if len(run.Made) == 0 || run.pending() || !t.facts.Handlers[block].Acts {
		return false
	}
	steps := t.StepNames()
	for _, made := range run.Made {
		mayBeRenamed := !slices.Contains(steps, made.Block)
		if !made.Acted || slices.Contains(run.Asked, made.Block) || made.Block != name && !mayBeRenamed {
			continue
		}
		run.Asked = append(slices.Clip(run.Asked), made.Block)
		t.freeze(run, Repeat, fmt.Sprintf("the run that it retries called %s with the key %s, and this call of %s differs "+
			"from that one and may do the same again: resume the run if that is meant, or cancel it", made.Block, made.Key, name))
		return true
	}
	return false
}
