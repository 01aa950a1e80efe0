package conform

import (
	"math/rand/v2"

	"github.com/fgc/fgc/runtime/machine"
)

// walker takes random steps. They find what no shortest path shows: state that the code has and the model lacks,
// such as a cache. Listing all steps is slow in a large model, so it mostly guesses one and asks if that is possible.
type walker struct {
	*driver
	*rand.Rand
	// spread is how many values of each parameter this path uses. A narrow one makes runs meet.
	spread int
	// guesses is how many moves remain until all steps are listed, so that those that are hard to guess get a turn.
	guesses int
}

func (w *walker) newPath() { w.spread = []int{1, 2, 3, machine.Huge}[w.IntN(4)] }

// walk takes up to n steps.
func (w *walker) walk(n int) {
	for ; n > 0 && !w.stopped() && (w.guess() || w.pickFromAll()); n-- {
		m := move{step: w.step, aim: w.IntN(1 << 30), turn: w.IntN(1 << 30)}
		if w.IntN(4) == 0 {
			m.crash = machine.CrashPolicy(1 + w.IntN(policies-1))
		}
		w.take(m)
	}
}

// guess tries a few random steps, and reports whether it found a possible one, which is then under consideration.
func (w *walker) guess() bool {
	w.guesses--
	if w.guesses < 0 || len(w.Transitions) == 0 {
		return false
	}
	runs := w.runCount(w.all[0])
	for range 16 {
		var s step
		if runs > 0 && w.IntN(2) == 0 {
			s.run, s.transition, _ = w.runAt(w.all[0], w.IntN(runs))
		} else if transition := w.IntN(len(w.Transitions)); w.Transitions[transition].Params.Keyable {
			s = w.newStart(transition, w.arguments(w.Transitions[transition].Params))
		} else {
			continue
		}
		if w.possible(s) {
			return true
		}
	}
	return false
}

func (w *walker) arguments(params *machine.Type) machine.Value {
	args := machine.NewValue(params)
	for i, param := range params.Fields {
		count := param.Type.Count
		if param.Type.Kind == machine.ID {
			count = min(count, w.spread)
		}
		args.Field(i).Set(machine.ValueAt(param.Type, w.IntN(count)))
	}
	return args
}

// pickFromAll is guess with a list of all steps, so it fails only if none is possible.
func (w *walker) pickFromAll() bool {
	var steps []step
	outcomes := w.Steps(w.state(w.all[0]))
	for i := range outcomes {
		if i == 0 || !sameStep(&outcomes[i-1], &outcomes[i]) {
			s, _ := w.stepOf(&outcomes[i])
			steps = append(steps, s)
		}
	}
	w.guesses = max(8, len(outcomes))
	for left := len(steps); left > 0; left-- {
		i := w.IntN(left)
		if w.possible(steps[i]) {
			return true
		}
		steps[i] = steps[left-1]
	}
	return false
}
