package difftest

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

// search explores a small model, within caps that only a wrong engine meets.
func search(m *machine.Machine, options explore.Options) *explore.Result {
	if options.MaxStates == 0 {
		options.MaxStates = 1 << 16
	}
	options.MaxMemory = 256 << 20
	options.MaxTime = time.Minute
	return explore.Run(context.Background(), m, options)
}

// walk visits every reachable state, without symmetry, through the labelled routines. A state that an invariant cuts
// off has no outcomes. The visitor may use the stepper.
func walk(m *machine.Machine, visit func(stepper *machine.Stepper, state []uint64, outcomes []machine.Outcome)) {
	stepper := m.NewStepper()
	seen := map[string]bool{}
	var queue [][]uint64
	add := func(state []uint64) {
		if key := string(bytesOf(state)); !seen[key] {
			seen[key] = true
			queue = append(queue, slices.Clone(state))
		}
	}
	for _, state := range stepper.Init() {
		add(state)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		cut := false
		for _, violation := range stepper.Inspect(queue[0]) {
			cut = cut || m.CheckSites[violation.Site].Cuts
		}
		var outcomes []machine.Outcome
		if !cut {
			for _, outcome := range stepper.Steps(queue[0]) {
				outcomes = append(outcomes, outcome.Clone())
				if !outcome.Cut {
					add(outcome.Next)
				}
			}
		}
		visit(stepper, queue[0], outcomes)
	}
}

func bytesOf(words []uint64) (bytes []byte) {
	for _, word := range words {
		bytes = binary.AppendUvarint(bytes, word)
	}
	return bytes
}

// summary formats the part of a result that must not depend on the engine, the optimiser or the search's tuning.
func summary(m *machine.Machine, r *explore.Result) string {
	var text strings.Builder
	fmt.Fprintln(&text, r.States, r.IdleStates, r.Transitions, r.Depth, r.Stop, r.Cut, r.NotJudged)
	fmt.Fprintln(&text, r.Covered, r.Err, r.RedoWithoutSymmetry, r.Sample)
	for _, f := range r.Findings {
		fmt.Fprintln(&text, f.Kind, f.Name, f.Violation.Site, f.Violation.Detail)
		if f.Trace != nil {
			fmt.Fprintln(&text, f.Trace.Initial)
			for _, step := range f.Trace.Steps {
				name := m.Transitions[step.Transition].Name
				fmt.Fprintln(&text, " ", name, step.Args, step.PC, step.Marks, step.Crash, step.Next)
			}
		}
		if f.Liveness != nil {
			fmt.Fprintln(&text, f.Liveness.Resting, f.Liveness.Trap, f.Liveness.Lasso)
		}
	}
	return text.String()
}

// eventHash is a hash of the trace events that the labelled routines give for every reachable state.
func eventHash(m *machine.Machine) uint64 {
	hash := fnv.New64a()
	walk(m, func(stepper *machine.Stepper, state []uint64, _ []machine.Outcome) {
		stepper.Steps(state)
		hash.Write(bytesOf(stepper.Worker.Events))
		stepper.Inspect(state)
		hash.Write(bytesOf(stepper.Worker.Events))
	})
	return hash.Sum64()
}

// Digest formats all that the two engines must agree on. The programs that the tests generate call it.
func Digest(m *machine.Machine) string {
	result := search(m, explore.Options{Threads: 2, Stress: true})
	text := summary(m, result)
	if result.Stop != explore.Exhausted {
		return text
	}
	return fmt.Sprintln(text, "events", eventHash(m))
}
