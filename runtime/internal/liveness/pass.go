package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// pass is one goroutine's memory, reused from one instance of a property to the next.
type pass struct {
	*checker
	worker  *machine.Worker
	states  []uint64 // the input of the last routine called
	flags   []uint8  // by state
	faulted []uint32 // the states in which the target faults, ascending
	finder  componentFinder
	refiner componentFinder // finds components within one that finder is visiting
	labels  labeller
	starved []constraint // scratch for keepStarved

	ticks     int
	cancelled bool
}

// These are a state's flags. The first two are the tags of Judge.
const (
	premise = machine.TagPremise
	target  = machine.TagTarget

	// For a goal: some path leads from here to the target, soon enough.
	reaches = 1 << 2
	// For an eventually: a fair path can stop here, or go round a cycle through here, without the target.
	// For a goal that is being explained: this state is in a trap.
	stays = 1 << 3
	// A path without the target leads from here to a state that stays.
	doomed = 1 << 4
	// This state is in the component that is being explained.
	inComponent = 1 << 5
	// A path without the target leads here from the premise.
	waiting = 1 << 6
	// This state is on the cycle that is being explained.
	onCycle = 1 << 7
)

// stateFilter selects the states whose flags, under mask, are want.
type stateFilter struct{ mask, want uint8 }

var (
	everyState = stateFilter{}
	// No flags can match this.
	noStates = stateFilter{mask: 0, want: 1}
)

func having(flags uint8) stateFilter { return stateFilter{mask: flags, want: flags} }

func lacking(flags uint8) stateFilter { return stateFilter{mask: flags} }

func (f stateFilter) admits(flags uint8) bool { return flags&f.mask == f.want }

func (c *checker) newPass() *pass {
	p := &pass{checker: c, worker: c.m.NewWorker()}
	p.worker.OnPoll = p.poll
	p.finder.pass = p
	p.refiner.pass = p
	p.labels = labeller{pass: p, numbers: map[string]constraint{}, stepped: noState}
	return p
}

// cancellation is the panic that unwinds a pass, through the model's routines if need be.
type cancellation struct{}

func (p *pass) poll() {
	if p.ctx.Err() != nil {
		panic(cancellation{})
	}
}

const ticksPerPoll = 4096

// tick polls now and then. Every loop over states calls it.
func (p *pass) tick() {
	p.ticks++
	if p.ticks%ticksPerPoll == 0 {
		p.poll()
	}
}

// try calls work, and reports whether it ran to its end without being cancelled.
func (p *pass) try(work func()) (finished bool) {
	defer func() {
		value := recover()
		if value == (cancellation{}) {
			p.cancelled = true
		} else if value != nil {
			panic(value)
		}
	}()
	work()
	return true
}

// call runs a routine, with empty buffers, on the states numbered from up to to.
func (p *pass) call(routine machine.RoutineID, from, to int) *machine.Worker {
	p.states = p.g.Read(p.states[:0], from, to)
	w := p.worker
	w.Tags = w.Tags[:0]
	w.Events = w.Events[:0]
	w.ClearViolations()
	p.m.Routines[routine](w, p.states)
	return w
}

// firstFailure judges the instance of a goal or eventually that judgeStates has flagged. It returns the first state
// from which that fails, or noState, and leaves the flags that explain why.
func (p *pass) firstFailure(property *machine.Property) uint32 {
	if property.Kind == machine.KindGoal {
		return p.judgeGoal(property.Within)
	}
	return p.judgeEventually()
}

// ask tells Judge which instance of a property is meant.
func (p *pass) ask(property int, args machine.Value) {
	p.worker.Reg[machine.RegAsk] = uint64(property)
	copy(p.worker.Reg[machine.RegArgs:p.m.SharedWords], args.Words)
}

// judgeStates sets every state's flags to its premise and target, and lists the states in which the target faults.
func (p *pass) judgeStates(index int, args machine.Value) {
	const batch = 1024
	p.flags = slices.Grow(p.flags[:0], p.g.states)
	p.faulted = p.faulted[:0]
	p.ask(index, args)
	for from := 0; from < p.g.states; from += batch {
		p.poll()
		w := p.call(machine.Judge, from, min(from+batch, p.g.states))
		for _, tag := range w.Tags {
			if tag&machine.TagFault != 0 {
				p.faulted = append(p.faulted, uint32(len(p.flags)))
			}
			p.flags = append(p.flags, uint8(tag&^machine.TagFault))
		}
	}
	if len(p.flags) != p.g.states {
		panic("liveness: Judge did not give each state one tag")
	}
	if property := &p.m.Properties[index]; property.Kind == machine.KindEventually && !property.LeadsTo {
		// A plain eventually is about the paths from the initial states alone.
		for s := p.g.Initial; s < len(p.flags); s++ {
			p.flags[s] &^= premise
		}
	}
}

// firstState returns the first state that a filter admits, or noState.
func (p *pass) firstState(filter stateFilter) uint32 {
	for state, flags := range p.flags {
		if filter.admits(flags) {
			return uint32(state)
		}
	}
	return noState
}

func (p *pass) flag(states []uint32, flag uint8) {
	for _, s := range states {
		p.flags[s] |= flag
	}
}

// hasEdgeTo reports whether a followed edge leads from one of the states to one with the flag.
func (p *pass) hasEdgeTo(states []uint32, follow edgeFilter, flag uint8) bool {
	for _, s := range states {
		for _, e := range p.g.edges(s) {
			if follow.admits(e) && p.flags[e.to]&flag != 0 {
				return true
			}
		}
	}
	return false
}

// visitFromPremises visits each component of open states that a state with the premise reaches. Most edges lead to
// later states, so by starting from the last, most components are found without descending.
func (p *pass) visitFromPremises(follow edgeFilter, visit func(members []uint32)) {
	for s := p.g.states - 1; s >= 0; s-- {
		if p.flags[s]&premise != 0 {
			p.finder.visitFrom(uint32(s), follow, visit)
		}
	}
}
