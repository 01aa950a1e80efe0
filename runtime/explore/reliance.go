package explore

// A `limit` or the number of crashes is often there only to keep a model small, yet progress may come only because it
// runs out. To find that out, a search that passes is repeated with the allowance lifted: its counter is put back to
// zero in every successor. Each path of that search is a real path of the model without the bound.

import (
	"context"
	"slices"

	"github.com/fgc/fgc/runtime/internal/liveness"
	"github.com/fgc/fgc/runtime/machine"
)

// Reliance says that a property holds only because an allowance runs out.
type Reliance struct {
	Property  int // indexes Schema.Properties
	Allowance int // indexes Schema.Allowances
	// Certain says that the property fails without the allowance. Otherwise the allowance is spent while an
	// `eventually` waits, and without it the model is too large to judge or overflows a type.
	Certain bool
}

// liftedCap is the cap on the states of a lifted search. It keeps the cost near that of the first search for a small
// model, and at a fraction of it for a large one.
func liftedCap(states int64) int64 {
	const least, plenty = 500, 50_000
	return min(2*states+least, max(plenty, states/8))
}

// findReliances fills in Result.Reliances, after a search that was neither stopped nor cut.
func (s *search) findReliances(ctx context.Context, result *Result) {
	var asked []int
	for i, property := range s.Properties {
		isLive := slices.Contains([]string{machine.KindEventually, machine.KindGoal, machine.KindSettled}, property.Kind)
		failed := slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Property == i })
		if isLive && !failed {
			asked = append(asked, i)
		}
	}
	if len(asked) == 0 || len(s.Allowances) == 0 {
		return
	}
	together, complete := s.searchLifted(ctx, s.Allowances, asked)
	if complete {
		// Lifting fewer allowances gives fewer paths, so what holds here holds there.
		asked = slices.DeleteFunc(asked, func(property int) bool { return together[property] == liveness.Unrefuted })
	}
	alone := make([][]liveness.Outlook, len(s.Allowances))
	for i := range s.Allowances {
		alone[i] = together
		if len(s.Allowances) > 1 && len(asked) > 0 {
			alone[i], _ = s.searchLifted(ctx, s.Allowances[i:i+1], asked)
		}
	}
	s.haltIfContextEnded()
	if s.halted() {
		return
	}
	for _, property := range asked {
		result.Reliances = append(result.Reliances, blame(property, together, alone)...)
	}
}

// blame names the allowances on which a property rests. If it takes several together to break it, that is all of them.
func blame(property int, together []liveness.Outlook, alone [][]liveness.Outlook) (reliances []Reliance) {
	for allowance, outlooks := range alone {
		if outlook := outlooks[property]; outlook != liveness.Unrefuted {
			reliances = append(reliances, Reliance{property, allowance, outlook == liveness.Refuted})
		}
	}
	if len(reliances) > 0 || together[property] != liveness.Refuted {
		return reliances
	}
	for allowance := range alone {
		reliances = append(reliances, Reliance{property, allowance, true})
	}
	return reliances
}

// searchLifted judges some properties with some allowances lifted. The outlooks are indexed as Schema.Properties is.
// The search is complete if it saw every state and no path was cut.
func (s *search) searchLifted(
	ctx context.Context, allowances []machine.Allowance, asked []int,
) (outlooks []liveness.Outlook, complete bool) {
	l := &lifting{Machine: s.Machine, allowances: allowances, violated: make([]bool, len(s.CheckSites))}
	lifted := *s.Machine
	lifted.Routines[machine.Expand] = l.expand
	options := Options{Threads: 1, MaxStates: liftedCap(int64(s.set.Len()))}
	if s.options.MaxMemory > 0 {
		// The first search still holds its share.
		held, _ := s.budget.Usage()
		options.MaxMemory = max(1, s.options.MaxMemory-held)
	}
	again := newSearch(&lifted, options, defaultTuning)
	defer again.budget.Close()
	ctx, stopClock := again.startClock(ctx)
	defer stopClock()
	again.explore()

	outlooks = make([]liveness.Outlook, len(s.Properties))
	if stop := again.stopReason(); stop != Exhausted && stop != StateCap {
		// Such a stop comes at no fixed place, so the search as a whole is incomplete.
		s.haltIfContextEnded()
		s.halt(stop)
		return outlooks, false
	}
	if g := again.graph; g != nil {
		g.Initial = again.initial
		unexpanded := again.set.Len() - g.Len()
		g.Append(nil, slices.Repeat([]uint32{machine.TagEnd | machine.TagCut | liveness.TagUnknown}, unexpanded))
		outlooks = liveness.Probe(ctx, s.Machine, g, asked)
	}
	for i, site := range s.CheckSites {
		if l.violated[i] && site.Kind == machine.KindSettled {
			outlooks[site.Property] = liveness.Refuted
		}
	}
	return outlooks, !again.halted() && !l.cut
}

// lifting is a machine's Expand with some allowances lifted. It is for one thread.
type lifting struct {
	*machine.Machine
	allowances []machine.Allowance
	violated   []bool // by check site
	cut        bool   // a violation has cut a path
}

func (l *lifting) expand(w *machine.Worker, states []uint64) {
	for state := range slices.Chunk(states, l.Words) {
		before := len(w.Out)
		l.Routines[machine.Expand](w, state)
		tag := l.takeViolations(w)
		for successor := range slices.Chunk(w.Out[before:], l.Words) {
			if l.refund(successor) {
				tag |= liveness.TagSpends
			}
		}
		if l.Graph {
			w.Tags[len(w.Tags)-1] |= tag
		}
	}
}

// takeViolations records and clears the violations of one state, and returns the tags that they give it.
func (l *lifting) takeViolations(w *machine.Worker) (tag uint32) {
	for _, v := range w.Violations {
		l.violated[v.Site] = true
		site := &l.CheckSites[v.Site]
		if !site.Cuts {
			continue
		}
		l.cut = true
		tag |= machine.TagCut
		// A fault most likely means that a type was sized for the bound.
		if site.Kind == machine.KindFault {
			tag |= liveness.TagUnknown
		}
	}
	w.ClearViolations()
	return tag
}

// refund puts the counters of the allowances back to zero, and reports whether any had been spent.
func (l *lifting) refund(state []uint64) (spent bool) {
	for _, allowance := range l.allowances {
		counter := l.Counters[allowance.Counter].In(state)
		if !counter.IsZero() {
			counter.Set(machine.NewValue(counter.Type))
			spent = true
		}
	}
	return spent
}
