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

// Search explores a small model, within caps that only a wrong engine meets.
func Search(m *machine.Machine, threads int) *explore.Result {
	options := explore.Options{Threads: threads, MaxStates: 1 << 20, MaxMemory: 256 << 20, MaxTime: time.Minute}
	return explore.Run(context.Background(), m, options)
}

// Walk visits every reachable state, without symmetry, through the labelled routines. A state that an invariant cuts
// off has no outcomes. The visitor may use the stepper.
func Walk(m *machine.Machine, visit func(stepper *machine.Stepper, state []uint64, outcomes []machine.Outcome)) {
	stepper, seen := m.NewStepper(), map[string]bool{}
	var queue [][]uint64
	add := func(state []uint64) {
		if key := string(bytesOf(state)); !seen[key] {
			seen[key], queue = true, append(queue, slices.Clone(state))
		}
	}
	for _, state := range stepper.Init() {
		add(state)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		var outcomes []machine.Outcome
		if !slices.ContainsFunc(stepper.Inspect(queue[0]), func(r machine.Violate) bool { return m.CheckSites[r.Site].Cuts }) {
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

// Digest spells all that must not depend on the engine, the optimiser or the number of threads: the result of a
// search, and a hash of what the labelled routines say about every state.
func Digest(m *machine.Machine, threads int) string {
	var text strings.Builder
	r := Search(m, threads)
	fmt.Fprintln(&text, r.States, r.IdleStates, r.Transitions, r.Depth, r.Stop, r.Cut, r.NotJudged, r.Covered, r.Err, r.RedoWithoutSymmetry)
	for _, f := range r.Findings {
		fmt.Fprintln(&text, f.Kind, f.Name, f.Raise.Site, f.Raise.Detail)
		if f.Trace != nil {
			fmt.Fprintln(&text, f.Trace.Initial)
			for _, step := range f.Trace.Steps {
				fmt.Fprintln(&text, " ", m.Transitions[step.Transition].Name, step.Args, step.PC, step.Marks, step.Crash, step.Next)
			}
		}
		if f.Liveness != nil {
			fmt.Fprintln(&text, f.Liveness.Resting, f.Liveness.Trap, f.Liveness.Lasso)
		}
	}
	notes := fnv.New64a()
	if r.Stop == explore.Exhausted {
		Walk(m, func(stepper *machine.Stepper, state []uint64, _ []machine.Outcome) {
			stepper.Steps(state)
			notes.Write(bytesOf(stepper.Worker.Events))
			stepper.Inspect(state)
			notes.Write(bytesOf(stepper.Worker.Events))
		})
	}
	fmt.Fprintln(&text, "notes", notes.Sum64())
	return text.String()
}
