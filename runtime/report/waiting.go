package report

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// Wait is a run in flight, at the call that it makes next.
type Wait struct {
	Run   string `json:"run"`            // such as "Dine#1"
	Args  string `json:"args,omitempty"` // of the run, such as "(0)"
	Block string `json:"block"`
	// BlockArgs is the arguments of the call, and Place is the call.
	BlockArgs string `json:"block_args,omitempty"`
	Place
	// Guard is the block's `when` if that is false, and Causes says why.
	Guard  string  `json:"guard,omitempty"`
	Causes []Cause `json:"causes,omitempty"`
}

const (
	// guardCausesShown is the most causes that are given for one guard.
	guardCausesShown = 4
	// stepsRemembered is how far back the step that made a guard false is looked for.
	stepsRemembered = 5000
)

// taken is a step that the tracer has taken.
type taken struct {
	from            []uint64
	transition, run int
}

// waits says where each run in flight is, and what it waits for.
func (t *tracer) waits(stepper *machine.Stepper) []Wait {
	var waits []Wait
	for _, r := range t.inFlight {
		pc := t.ProgramCounters[t.ProgramCounterOf(r.transition, r.value)]
		slot := t.Runs(t.state, r.transition).Find(r.value)
		args := stepper.PendingArgs(t.state, r.transition, slot)
		wait := Wait{
			Run: t.who(r.transition, r.number), Args: telling(argumentsOf(t.Transitions[r.transition], r.value)),
			Block: t.Blocks[pc.Block].Name, BlockArgs: telling(args), Place: Place(pc.Pos),
		}
		if len(stepper.Advance(t.state, r.transition, slot)) == 0 {
			wait.Guard = t.Blocks[pc.Block].Guard
			causesIn := func(state []uint64) []notedCause {
				return readNotes(t.Schema, stepper.Refusal(state, pc.Block, args))
			}
			causes := causesIn(t.state)
			for _, cause := range causes[:min(len(causes), guardCausesShown)] {
				t.blame(&cause, causesIn)
				wait.Causes = append(wait.Causes, cause.Cause)
			}
		}
		waits = append(waits, wait)
	}
	return waits
}

// blame finds the step since which a cause has kept a guard false.
func (t *tracer) blame(cause *notedCause, causesIn func(state []uint64) []notedCause) {
	for i, step := range slices.Backward(t.recent) {
		if !slices.ContainsFunc(causesIn(step.from), cause.isSamePart) {
			cause.Step = t.steps - len(t.recent) + i + 1
			cause.By = t.who(step.transition, step.run)
			return
		}
	}
}

// telling formats arguments. It is empty if they tell nothing, since there are none or all are data.
func telling(args machine.Value) string {
	if slices.ContainsFunc(args.Type.Fields, func(f machine.Field) bool { return f.Type.Kind != machine.Data }) {
		return args.String()
	}
	return ""
}

// who names an action, or the run of a flow with the given number.
func (t *tracer) who(transition, number int) string {
	step := Step{Mover: t.Transitions[transition].Name, Run: number}
	return step.Who()
}

// argumentsOf returns the arguments with which a run started.
func argumentsOf(flow machine.Transition, run machine.Value) machine.Value {
	args := machine.NewValue(flow.Params)
	_, locals := run.Variant()
	for i := range args.Type.Fields {
		args.Field(i).Set(locals.Field(i))
	}
	return args
}

// String is "Dine#1 is at Take(1) (line 8), which waits for `!(f in held)`", with the run's arguments and the causes.
func (w Wait) String() string {
	text := fmt.Sprintf("%s%s is at %s%s (line %d)", w.Run, clip(w.Args), w.Block, clip(w.BlockArgs), w.Line)
	if w.Guard != "" {
		text += ", which waits for `" + w.Guard + "`"
	}
	for _, cause := range w.Causes {
		if cause.Condition != w.Guard {
			text += "; " + cause.String()
			continue
		}
		if len(cause.Values) > 0 {
			text += " with " + formatClipped(cause.Values)
		}
		if cause.Step > 0 {
			text += fmt.Sprintf("; %s made that false in step %d", cause.By, cause.Step)
		}
	}
	return text
}
