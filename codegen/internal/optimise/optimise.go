// Package optimise rewrites a program to do the same in less time: the same emits, tags, notes and raises in the same
// order, the same coverage and the same shared registers.
//
// A pass over a Func has three steps. The evaluator runs it symbolically, so that each expression comes to speak only
// of the state and of temporaries that never change (evaluate.go). Stores that nothing reads any more are dropped
// (prune.go). Last, each value is computed where it is first needed, and named if it is needed again (schedule.go).
// Every operation is total, so a value may be computed earlier or later than the source had it.
package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// Program speeds up the routines that a search calls for every state. It leaves the others alone, since a small model
// would spend longer here than in them.
func Program(p *ir.Program) *ir.Program {
	return apply(p, &pass{unrollBudget: programGrowth, loopGrowth: loopGrowth}, nil)
}

// ForCompiler prepares a lowered program for a machine-code compiler, where a mispredicted branch costs more than a few
// needless operations. In its result every label is used, every statement can be reached, every store to a local may
// be read, and a store at a constant offset is of a whole word.
func ForCompiler(p *ir.Program) *ir.Program {
	if !p.Scripted {
		p = apply(p, &pass{unrollBudget: compilerGrowth * programGrowth, loopGrowth: compilerGrowth * loopGrowth, countsChoices: true}, nil)
	}
	p = apply(p, &pass{}, &pass{})
	return apply(p, &pass{branchFree: !p.Scripted}, &pass{})
}

// IsHot reports whether a search calls the routine for state after state.
func IsHot(id machine.RoutineID) bool { return id > machine.Init && id < machine.Steps }

// Limits on growth, in nodes of IR.
const (
	programGrowth  = 20000 // of all unrolled loops together
	loopGrowth     = 6000  // of one loop nest
	compilerGrowth = 3     // times those, since only a long search is compiled
	tinyLoop       = 60    // a loop this small unrolls whatever has been spent
)

// pass rewrites each Func once, however many routines call it.
type pass struct {
	unrollBudget  int
	loopGrowth    int
	branchFree    bool // inline calls, and turn short branches into arithmetic
	countsChoices bool // which an interpreter does not gain from
	constants     map[uint64]*ir.Expr
	done          map[*ir.Func]*ir.Func
}

func apply(p *ir.Program, hot, cold *pass) *ir.Program {
	result := *p
	for id, f := range p.Routines {
		chosen := cold
		if IsHot(machine.RoutineID(id)) {
			chosen = hot
		}
		if f != nil && chosen != nil {
			result.Routines[id] = chosen.function(f)
		}
	}
	return &result
}

func (p *pass) function(f *ir.Func) *ir.Func {
	if p.done == nil {
		p.done = map[*ir.Func]*ir.Func{}
		p.constants = map[uint64]*ir.Expr{}
	}
	if p.done[f] == nil {
		e, body := newEvaluator(p), f.Body
		if p.countsChoices {
			body = countChoices(body)
		}
		e.body(body)
		p.done[f] = &ir.Func{Name: f.Name, Body: e.coalesce(e.schedule(e.prune(e.out)))}
	}
	return p.done[f]
}

// size counts the nodes of body as it is, or with its loops unrolled. It stops counting once it is past limit.
func size(body []*ir.Stmt, limit int, unrolled bool) int {
	total := 0
	for _, s := range body {
		if total > limit {
			break
		}
		inner := size(s.Body, limit-total, unrolled) + size(s.Else, limit-total, unrolled)
		if unrolled && s.Kind == ir.For {
			if turns, ok := turnsOf(s.X, s.Y); ok {
				inner *= turns
			}
		}
		total += 1 + s.X.Size() + s.Y.Size() + inner
	}
	return total
}
