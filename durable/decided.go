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

// FindUndecided looks for a step whose reply would leave the state open. It searches the machine of a check breadth
// first, and groups the outcomes that execution could tell apart only by a mark. Each outcome in a group must then be
// singled out by one. The error is the context's.
func FindUndecided(ctx context.Context, search *machine.Machine, facts Facts) (*Undecided, error) {
	p := NewProgram(search, facts)
	groups, err := p.groupOutcomes(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		for _, o := range group {
			if _, decided := p.decidingMark(group, o); !decided {
				return p.describeUndecided(group, o), nil
			}
		}
	}
	return nil, nil
}

// groupOutcomes gathers the reachable outcomes that need a reply by their groupKey, and leaves out repeats.
func (p *Program) groupOutcomes(ctx context.Context) (groups [][]*machine.Outcome, err error) {
	stepper := p.NewStepper()
	var reached, keys machine.StateSet
	for _, state := range stepper.Init() {
		reached.Add(state)
	}
	visited := 0
	for _, state := range reached.Walk() {
		if visited >= maxWalk {
			break
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, o := range stepper.Steps(state) {
			visited++
			if o.Cut {
				continue
			}
			reached.Add(o.Next)
			if o.Crash != machine.NoCrash || !p.needsReply(&o) {
				continue
			}
			i, isNew := keys.Add(p.groupKey(state, &o))
			if isNew {
				groups = append(groups, nil)
			}
			alike := func(other *machine.Outcome) bool {
				return slices.Equal(other.Marks, o.Marks) && p.tracked.Agree(other.Next, o.Next)
			}
			if !slices.ContainsFunc(groups[i], alike) {
				groups[i] = append(groups[i], new(o.Clone()))
			}
		}
	}
	return groups, nil
}

// groupKey is all that execution knows of an outcome but its marks: the tracked state, the step and its result.
func (p *Program) groupKey(state []uint64, o *machine.Outcome) []uint64 {
	key := p.tracked.Project(state)
	key = append(key, uint64(o.Transition), uint64(o.Failed))
	for _, value := range []machine.Value{o.Args, o.Run, o.Result} {
		key = append(key, value.Clone().Words...)
	}
	return key
}

// needsReply reports whether an outcome is that of an action or an extern block.
func (p *Program) needsReply(o *machine.Outcome) bool {
	if !p.Transitions[o.Transition].Flow {
		return true
	}
	return o.PC >= 0 && p.Blocks[p.ProgramCounters[o.PC].Block].Extern
}

// describeUndecided names the step of an outcome, and a field on which it differs from another in its group.
func (p *Program) describeUndecided(group []*machine.Outcome, o *machine.Outcome) *Undecided {
	name := p.Transitions[o.Transition].Name
	if o.PC >= 0 {
		name = p.Blocks[p.ProgramCounters[o.PC].Block].Name
	}
	for _, other := range group {
		for i, field := range p.Fields {
			if !p.isWorld(i) && !field.In(o.Next).Equal(field.In(other.Next)) {
				return &Undecided{Name: name, Field: field.Name}
			}
		}
	}
	return &Undecided{Name: name, Field: "what the run does next"}
}
