package liveness

import (
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// pass is one goroutine's memory, reused from one instance of a property to the next.
type pass struct {
	*checker
	worker    *machine.Worker
	states    []uint64
	flags     []uint8
	finder    componentFinder
	refiner   componentFinder
	labels    labeller
	unpaid    []duty
	work      int
	cancelled bool
}

// A state's flags. The first two are the tags of Judge.
const (
	premise = machine.TagPremise
	target  = machine.TagTarget
	reaches = 1 << 2 // some path leads from here to a goal's target, soon enough
	stays   = 1 << 3 // a fair path can stop here, or go round a cycle through here, without an eventually's target
	doomed  = 1 << 4 // a path without the target leads from here to a state that stays
	within  = 1 << 5 // in the component that is being explained
	waiting = 1 << 6 // a path without the target leads here from the premise
	onCycle = 1 << 7 // on the cycle that is being explained
)

func (c *checker) newPass() *pass {
	p := &pass{checker: c, worker: c.m.NewWorker()}
	p.worker.OnPoll = p.poll
	p.finder.pass, p.refiner.pass, p.labels.pass = p, p, p
	return p
}

// cancellation unwinds a pass, through the model's routines if need be.
type cancellation struct{}

func (p *pass) poll() {
	if p.ctx.Err() != nil {
		panic(cancellation{})
	}
}

// tick polls now and then. Every loop over states calls it.
func (p *pass) tick() {
	p.work++
	if p.work%4096 == 0 {
		p.poll()
	}
}

// try reports whether work ran to its end.
func (p *pass) try(work func()) (finished bool) {
	defer func() {
		if r := recover(); r == (cancellation{}) {
			p.cancelled = true
		} else if r != nil {
			panic(r)
		}
	}()
	work()
	return true
}

// call runs a routine, with empty buffers, on the states numbered from up to to.
func (p *pass) call(routine machine.RoutineID, from, to int) *machine.Worker {
	p.states = p.g.Read(p.states[:0], from, to)
	w := p.worker
	w.Tags, w.Events = w.Tags[:0], w.Events[:0]
	w.ClearViolations()
	p.m.Routines[routine](w, p.states)
	return w
}

// firstFailure judges one instance of a goal or eventually, and returns the nearest state from which it fails.
func (p *pass) firstFailure(index int, args machine.Value) uint32 {
	property := &p.m.Properties[index]
	p.judgeStates(index, args)
	if property.Kind == machine.KindGoal {
		return p.judgeGoal(property.Within)
	}
	if !property.LeadsTo {
		for s := p.g.Initial; s < len(p.flags); s++ {
			p.flags[s] &^= premise
		}
	}
	return p.judgeEventually()
}

// judgeStates sets every state's flags to its premise and target.
func (p *pass) judgeStates(property int, args machine.Value) {
	const batch = 1024
	p.flags = slices.Grow(p.flags[:0], p.g.states)
	p.worker.Reg[machine.RegAsk] = uint64(property)
	copy(p.worker.Reg[machine.RegArgs:p.m.SharedWords], args.Words)
	for from := 0; from < p.g.states; from += batch {
		p.poll()
		for _, tag := range p.call(machine.Judge, from, min(from+batch, p.g.states)).Tags {
			p.flags = append(p.flags, uint8(tag))
		}
	}
}

// nearest finds the first state whose flags, under mask, are want.
func (p *pass) nearest(mask, want uint8) uint32 {
	return uint32(slices.IndexFunc(p.flags, func(flags uint8) bool { return flags&mask == want }))
}

func (p *pass) flag(states []uint32, flag uint8) {
	for _, s := range states {
		p.flags[s] |= flag
	}
}

// leadsTo reports whether an edge leads from one of the states to one with the flag.
func (p *pass) leadsTo(states []uint32, follow filter, flag uint8) bool {
	for _, s := range states {
		for _, e := range p.g.edges(s) {
			if follow.admits(e) && p.flags[e.to]&flag != 0 {
				return true
			}
		}
	}
	return false
}
