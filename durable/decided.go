package durable

import (
	"context"
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// Undecided is a block or action of which no reply can say what it leaves in a field.
type Undecided struct{ Name, Field string }

func (u *Undecided) Error() string {
	return fmt.Sprintf("outcomes of %s with the same output and mark leave different values in %s", u.Name, u.Field)
}

// maxWalk bounds the outcomes that FindUndecided visits. Past it, a reply that decides nothing still freezes its run.
const maxWalk = 300_000

// FindUndecided walks the machine of a search. It gathers the outcomes of a step that have the same result, over all
// the worlds with the same known state, and looks for one that no mark singles out. The error is the context's.
func FindUndecided(ctx context.Context, search *machine.Machine, facts Facts) (*Undecided, error) {
	p := NewProgram(search, facts)
	stepper := search.NewStepper()
	var reached, steps stateSet
	outcomes := map[string][]*machine.Outcome{}
	for _, state := range stepper.Init() {
		reached.add(state)
	}
	for i, visited := 0, 0; i < len(reached.states) && visited < maxWalk; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, o := range stepper.Steps(reached.states[i]) {
			visited++
			if o.Cut {
				continue
			}
			reached.add(o.Next)
			if o.Crash != machine.NoCrash || !p.isReported(&o) {
				continue
			}
			step := slices.Concat(p.knownPart(reached.states[i]), []uint64{uint64(o.Transition), uint64(o.Failed)},
				o.Args.Clone().Words, o.Run.Clone().Words, o.Result.Clone().Words)
			steps.add(step)
			if key := keyOf(step); !slices.ContainsFunc(outcomes[key], func(other *machine.Outcome) bool { return p.alike(other, &o) }) {
				outcomes[key] = append(outcomes[key], new(o.Clone()))
			}
		}
	}
	for _, step := range steps.states {
		if found := p.undecided(outcomes[keyOf(step)]); found != nil {
			return found, nil
		}
	}
	return nil, nil
}

func (p *Program) isReported(o *machine.Outcome) bool {
	return !p.Transitions[o.Transition].Flow || o.PC >= 0 && p.Blocks[p.ProgramCounters[o.PC].Block].Extern
}

func (p *Program) knownPart(state []uint64) []uint64 {
	known := slices.Clone(state)
	for i, mask := range p.known {
		known[i] &= mask
	}
	return known
}

func (p *Program) alike(a, b *machine.Outcome) bool {
	return slices.Equal(a.Marks, b.Marks) && p.agree(a.Next, b.Next)
}

func (p *Program) undecided(outcomes []*machine.Outcome) *Undecided {
	for _, o := range outcomes {
		if _, found := p.deciding(outcomes, o); found {
			continue
		}
		u := &Undecided{Name: p.Transitions[o.Transition].Name, Field: "what the run does next"}
		if o.PC >= 0 {
			u.Name = p.Blocks[p.ProgramCounters[o.PC].Block].Name
		}
		for _, other := range outcomes {
			for i, field := range p.Fields {
				if !p.isWorld(i) && !field.In(o.Next).Equal(field.In(other.Next)) {
					u.Field = field.Name
					return u
				}
			}
		}
		return u
	}
	return nil
}
