package durable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// filter keeps the outcomes that pass a test.
func filter(outcomes []*machine.Outcome, test func(*machine.Outcome) bool) (kept []*machine.Outcome) {
	for _, o := range outcomes {
		if test(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// withCrash keeps the outcomes that end in a crash under a policy. A violation that cuts a step short comes before
// any crash, so its outcome has NoCrash.
func withCrash(outcomes []*machine.Outcome, policy machine.CrashPolicy) []*machine.Outcome {
	return filter(outcomes, func(o *machine.Outcome) bool { return o.Crash == policy })
}

func withoutCrash(outcomes []*machine.Outcome) []*machine.Outcome {
	return withCrash(outcomes, machine.NoCrash)
}

// agreeing keeps the outcomes that execution cannot tell from a given one by their next state.
func (p *Program) agreeing(outcomes []*machine.Outcome, with *machine.Outcome) []*machine.Outcome {
	return filter(outcomes, func(o *machine.Outcome) bool { return p.tracked.Agree(o.Next, with.Next) })
}

func nextStates(outcomes []*machine.Outcome) (states [][]uint64) {
	for _, o := range outcomes {
		if !o.Cut {
			states = append(states, o.Next)
		}
	}
	return states
}

// sound keeps the outcomes that break no contract and no invariant, and says what one of the others breaks.
// While an instance is on the model, the check has shown that there are no others.
func (t *turn) sound(outcomes []*machine.Outcome) (kept []*machine.Outcome, broken string) {
	for _, o := range outcomes {
		violations := o.Violations
		if len(violations) == 0 && len(t.Properties) > 0 {
			violations = t.stepper.Inspect(o.Next)
		}
		if i := slices.IndexFunc(violations, t.isEnforced); i >= 0 {
			broken = t.describeViolation(violations[i])
		} else {
			kept = append(kept, o)
		}
	}
	return kept, broken
}

// isEnforced reports whether a violation stops a step: one by the step itself, or of a property that reads no `world`
// field. The others do not rule out a candidate state: see risk.
func (p *Program) isEnforced(violation machine.ViolationEvent) bool {
	site := p.CheckSites[violation.Site]
	return site.Step || site.Property >= 0 && !overlap(p.Properties[site.Property].Reads, p.World)
}

func (p *Program) describeViolation(violation machine.ViolationEvent) string {
	site := p.CheckSites[violation.Site]
	message := strings.ReplaceAll(site.Message, machine.Detail, fmt.Sprint(violation.Detail))
	return fmt.Sprintf("%s %s: %s", site.Kind, site.Name, message)
}

// forbiddenByLaw reports whether a law aborted the run before its block could be called.
func (p *Program) forbiddenByLaw(o *machine.Outcome) bool {
	return o.LawBroken >= 0 && p.Laws[o.LawBroken].Before
}

// failure names the mark with which the block failed, and is empty if it did not.
func (p *Program) failure(o *machine.Outcome) string {
	if o.Failed < 0 {
		return ""
	}
	return p.Marks[o.Failed].Name
}

// blockMarks names the marks that the block or action made, without those of the flow's own code.
func (p *Program) blockMarks(o *machine.Outcome) []string { return p.markNames(o.Marks[:o.BlockMarks]) }

// fitsMark reports whether a reply with a mark, or with none, can be about an outcome.
func (p *Program) fitsMark(o *machine.Outcome, mark string) bool {
	return mark == "" || slices.Contains(p.blockMarks(o), mark)
}

func (p *Program) markNames(marks []int) (names []string) {
	for _, mark := range marks {
		names = append(names, p.Marks[mark].Name)
	}
	return names
}
