package optimise

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// step is one of the things that a rewriter does to the body of each Func.
type step struct {
	name string
	run  func([]*ir.Stmt) []*ir.Stmt
}

// steps lists them in order. They share the evaluator's table of values. No operation can trap, so a step may compute
// a value earlier or later than the source did.
func (e *evaluator) steps() []step {
	return []step{
		// Run the code symbolically, so that expressions speak only of the state and of temporaries that never change.
		{"evaluate", e.evaluate},
		// Drop the stores that nothing reads any more.
		{"prune", e.prune},
		// Compute each value where it is first needed, and name it if it is needed again.
		{"schedule", e.schedule},
		// Drop the temporaries that only copy a word which does not change while they are in use.
		{"coalesce", e.coalesce},
	}
}

// settings say how far a rewriter may trade size for speed. The zero value allows no growth.
type settings struct {
	// unrollBudget is how many more nodes unrolling may add to the program. It shrinks as loops are unrolled.
	unrollBudget int
	// loopGrowth is the most nodes that one loop nest may unroll to.
	loopGrowth int
	// branchFree says to inline calls, and to turn short branches into arithmetic.
	branchFree bool
}

// rewriter optimises each Func once, however many routines call it.
type rewriter struct {
	settings
	job       *job
	constants map[uint64]*ir.Expr // shared by all Funcs, which saves allocating them again
	done      map[*ir.Func]*ir.Func
}

func (j *job) rewriter(s settings) *rewriter {
	return &rewriter{settings: s, job: j, constants: map[uint64]*ir.Expr{}, done: map[*ir.Func]*ir.Func{}}
}

// function returns the optimised form of f.
func (r *rewriter) function(f *ir.Func) *ir.Func {
	if result := r.done[f]; result != nil {
		return result
	}
	result := &ir.Func{Name: f.Name, Body: f.Body, Flattened: f.Flattened || r.branchFree}
	for _, step := range newEvaluator(r).steps() {
		result.Body = step.run(result.Body)
		r.job.verifyStep(step.name, result)
	}
	r.done[f] = result
	return result
}

func (j *job) verifyStep(step string, f *ir.Func) {
	if j.verifyWith == nil || j.err != nil {
		return
	}
	if err := ir.VerifyFunc(j.verifyWith, f); err != nil {
		j.err = fmt.Errorf("after the step %s: %w", step, err)
	}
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
