package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// arm is the result of evaluating code that may not run: its output, and what is known at its end.
type arm struct {
	body        []*ir.Stmt
	unreachable bool
	memory      []change[*ir.Expr]
	facts       []change[arith.Interval]
}

// speculate evaluates code that may not run. It returns the effects, and leaves the evaluator as it was.
func (e *evaluator) speculate(evaluate func()) arm {
	outer := e.out
	memoryMark := len(e.memory)
	factsMark := len(e.facts)

	e.out = nil
	evaluate()
	result := arm{
		body:        e.out,
		unreachable: e.unreachable,
		memory:      e.memory.rewind(memoryMark),
		facts:       e.facts.rewind(factsMark),
	}
	e.out = outer
	e.unreachable = false
	return result
}

// adopt writes out an arm that turns out to be the only way on, and continues from its end.
func (e *evaluator) adopt(a arm) {
	e.out = append(e.out, a.body...)
	e.unreachable = a.unreachable
	e.memory.replay(a.memory)
	e.facts.replay(a.facts)
}

// arm evaluates the side of an If on which cond has the given truth.
func (e *evaluator) arm(cond *ir.Expr, holds bool, body []*ir.Stmt) arm {
	return e.speculate(func() {
		e.assume(cond, holds)
		e.body(body)
	})
}

// join visits each word that either arm changed, with its value at the end of each. A value is nil if it is unknown.
func (e *evaluator) join(yes, no arm, visit func(w *word, yes, no *ir.Expr)) {
	ends := map[**ir.Expr][2]*ir.Expr{}
	var order []**ir.Expr // keeps the output the same from run to run
	for side, changes := range [][]change[*ir.Expr]{yes.memory, no.memory} {
		for _, c := range changes {
			end, ok := ends[c.cell]
			if !ok {
				end = [2]*ir.Expr{*c.cell, *c.cell}
				order = append(order, c.cell)
			}
			end[side] = c.value
			ends[c.cell] = end
		}
	}
	for _, cell := range order {
		visit(e.owners[cell], ends[cell][0], ends[cell][1])
	}
}

// conditional evaluates an If.
func (e *evaluator) conditional(s *ir.Stmt) {
	cond := e.expr(s.X)
	switch {
	case cond.Is(0):
		e.body(s.Else)
	case cond.Op == ir.Const:
		e.body(s.Body)
	case e.predicate != nil, e.branchFree && worthFlattening(s):
		e.flatten(cond, s)
	default:
		e.fork(cond, s)
	}
}

// fork evaluates an If that stays a branch. If one arm leaves, the other follows the If and keeps all that it learnt.
// Otherwise a word is known afterwards only if both arms agree on it.
func (e *evaluator) fork(cond *ir.Expr, s *ir.Stmt) {
	yes := e.arm(cond, true, s.Body)
	no := e.arm(cond, false, s.Else)
	switch {
	case yes.unreachable:
		e.write(&ir.Stmt{Kind: ir.If, X: cond, Body: yes.body})
		e.adopt(no)
	case no.unreachable:
		e.write(&ir.Stmt{Kind: ir.If, X: e.not(cond), Body: no.body})
		e.adopt(yes)
	default:
		e.write(&ir.Stmt{Kind: ir.If, X: cond, Body: yes.body, Else: no.body})
		e.join(yes, no, func(w *word, ifYes, ifNo *ir.Expr) {
			if ifYes == ifNo {
				e.know(w, ifYes)
			} else {
				e.know(w, nil)
			}
		})
	}
}

// exit is a label of the output, with the number of Breaks to it.
type exit struct {
	*ir.Label
	breaks int
}

// leave evaluates a Break.
func (e *evaluator) leave(label *ir.Label) {
	target := e.labels[label]
	if target == nil {
		panic("optimise: a break is outside its label")
	}
	target.breaks++
	e.write(&ir.Stmt{Kind: ir.Break, Label: target.Label})
	e.unreachable = true
}

// labelled speculatively evaluates the code that a Break to label leaves. The label may be nil.
func (e *evaluator) labelled(label *ir.Label, evaluate func()) (*exit, arm) {
	end := &exit{Label: &ir.Label{}}
	if label != nil {
		end.Name = label.Name
	}
	outer := e.labels[label]
	e.labels[label] = end
	inner := e.speculate(evaluate)
	e.labels[label] = outer
	return end, inner
}

// block evaluates a Block, and writes one out only if a Break is still needed.
func (e *evaluator) block(label *ir.Label, evaluate func()) {
	writtenBefore := len(e.written)
	end, inner := e.labelled(label, evaluate)
	if end.isLastIn(inner.body) {
		inner.body = inner.body[:len(inner.body)-1]
		inner.unreachable = false
		end.breaks--
	}
	if end.breaks == 0 {
		e.adopt(inner)
		return
	}

	body := end.removeBreaks(inner.body, deepestNest)
	if end.breaks == 0 {
		e.out = append(e.out, body...)
	} else {
		e.write(&ir.Stmt{Kind: ir.Block, Label: end.Label, Body: body})
	}
	// Several paths meet here, so nothing is known of a word that any of them wrote.
	for _, w := range e.written[writtenBefore:] {
		e.know(w, nil)
	}
}

// isLastIn reports whether body ends in a Break to x.
func (x *exit) isLastIn(body []*ir.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	last := body[len(body)-1]
	return last.Kind == ir.Break && last.Label == x.Label
}

// deepestNest limits the indentation that removing Breaks may add.
const deepestNest = 24

// removeBreaks rewrites a body whose end is the end of x's Block, with fewer Breaks to x. What follows an If that
// leaves becomes its Else, so that the Break comes last and can go.
func (x *exit) removeBreaks(body []*ir.Stmt, depth int) []*ir.Stmt {
	for i, s := range body {
		if x.isLastIn(body[:i+1]) {
			x.breaks--
			return body[:i]
		}
		leaves := s.Kind == ir.If && len(s.Else) == 0 && x.isLastIn(s.Body)
		endsBlock := i == len(body)-1 && (s.Kind == ir.If || s.Kind == ir.Block)
		if depth > 0 && (leaves || endsBlock) {
			nested := *s
			nested.Body = x.removeBreaks(s.Body, depth-1)
			nested.Else = x.removeBreaks(slices.Concat(s.Else, body[i+1:]), depth-1)
			return append(body[:i:i], &nested)
		}
	}
	return body
}
