package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/typecheck/arith"
)

// arm is one side of an If, and what is known at its end.
type arm struct {
	body   []*ir.Stmt
	closed bool
	memory []change[*ir.Expr]
	facts  []change[arith.Interval]
}

// aside evaluates something that may not happen, and takes back what it learns.
func (e *evaluator) aside(evaluate func()) (a arm) {
	memory, facts := len(e.memory), len(e.facts)
	a.body, a.closed = e.capture(evaluate)
	a.memory, a.facts = e.memory.rewind(memory), e.facts.rewind(facts)
	return a
}

// resume goes on from the end of an arm.
func (e *evaluator) resume(a arm) {
	e.out, e.closed = append(e.out, a.body...), a.closed
	e.memory.replay(a.memory)
	e.facts.replay(a.facts)
}

func (e *evaluator) arm(cond *ir.Expr, holds bool, body []*ir.Stmt) arm {
	return e.aside(func() {
		e.assume(cond, holds)
		e.body(body)
	})
}

// join visits each word that either arm changed, with its value at the end of each.
func (e *evaluator) join(yes, no arm, visit func(w *word, yes, no *ir.Expr)) {
	ends := map[**ir.Expr][2]*ir.Expr{}
	var order []**ir.Expr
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

func (e *evaluator) conditional(s *ir.Stmt) {
	cond := e.expr(s.X)
	switch {
	case cond.Is(0):
		e.body(s.Else)
		return
	case cond.Op == ir.Const:
		e.body(s.Body)
		return
	case e.when != nil || e.branchFree && worthFlattening(s):
		e.flatten(cond, s)
		return
	}
	yes := e.arm(cond, true, s.Body)
	no := e.arm(cond, false, s.Else)
	switch {
	case yes.closed:
		e.write(&ir.Stmt{Kind: ir.If, X: cond, Body: yes.body})
		e.resume(no)
	case no.closed:
		e.write(&ir.Stmt{Kind: ir.If, X: e.not(cond), Body: no.body})
		e.resume(yes)
	default:
		e.write(&ir.Stmt{Kind: ir.If, X: cond, Body: yes.body, Else: no.body})
		e.join(yes, no, func(w *word, a, b *ir.Expr) {
			if a != b {
				a = nil
			}
			e.know(w, a)
		})
	}
}

// exit is a label of the output.
type exit struct {
	*ir.Label
	breaks int
}

func (e *evaluator) leave(label *ir.Label) {
	to := e.labels[label]
	to.breaks++
	e.write(&ir.Stmt{Kind: ir.Break, Label: to.Label})
	e.closed = true
}

// labelled evaluates what a Break to label leaves.
func (e *evaluator) labelled(label *ir.Label, evaluate func()) (*exit, arm) {
	outer := e.labels[label]
	end := &exit{Label: &ir.Label{}}
	if label != nil {
		end.Name = label.Name
	}
	e.labels[label] = end
	inner := e.aside(evaluate)
	e.labels[label] = outer
	return end, inner
}

func (e *evaluator) block(label *ir.Label, evaluate func()) {
	written := len(e.written)
	end, inner := e.labelled(label, evaluate)
	if end.endsIn(inner.body) {
		inner.body = inner.body[:len(inner.body)-1]
		inner.closed = false
		end.breaks--
	}
	if end.breaks == 0 {
		e.resume(inner)
		return
	}
	if body := end.nest(inner.body, deepestNest); end.breaks == 0 {
		e.out = append(e.out, body...)
	} else {
		e.write(&ir.Stmt{Kind: ir.Block, Label: end.Label, Body: body})
	}
	for _, w := range e.written[written:] {
		e.know(w, nil)
	}
}

func (x *exit) endsIn(body []*ir.Stmt) bool {
	return len(body) > 0 && body[len(body)-1].Kind == ir.Break && body[len(body)-1].Label == x.Label
}

const deepestNest = 24

// nest rewrites the end of a Block without Breaks: what follows an If that leaves becomes its Else.
func (x *exit) nest(body []*ir.Stmt, depth int) []*ir.Stmt {
	for i, s := range body {
		leaves := s.Kind == ir.If && len(s.Else) == 0 && x.endsIn(s.Body)
		switch last := i == len(body)-1; {
		case x.endsIn(body[:i+1]):
			x.breaks--
			return body[:i]
		case depth > 0 && (leaves || last && (s.Kind == ir.If || s.Kind == ir.Block)):
			nested := *s
			nested.Body = x.nest(s.Body, depth-1)
			nested.Else = x.nest(slices.Concat(s.Else, body[i+1:]), depth-1)
			return append(body[:i:i], &nested)
		}
	}
	return body
}
