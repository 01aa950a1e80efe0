package optimise

// A step with a few small choices needs no stack of them. It becomes a loop for each choice, the first outermost:
//
//	open = 0
//	for candidate in 0..<count { if open == candidate { open = count; the step, whose Keep sets open } }
//
// Those unroll as others do, which leaves each outcome its own straight code.

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

const (
	mostChoices    = 3
	mostCandidates = 8
	// A step with more outcomes polls at each, as an Explore does.
	unpolledOutcomes = 16
)

// countedChoice is the loop of one Resume.
type countedChoice struct {
	count           int
	candidate, open *ir.Var
}

// countChoices rewrites each Explore of body that it can.
func countChoices(body []*ir.Stmt) []*ir.Stmt {
	return rewrite(body, func(s *ir.Stmt) []*ir.Stmt {
		if s.Kind != ir.Explore || !countable(s) {
			return nil
		}
		var choices []countedChoice
		step := rewrite(s.Body, func(inner *ir.Stmt) []*ir.Stmt {
			switch {
			case inner.Kind == ir.Resume && inner.ID == s.ID:
				choices = append(choices, countedChoice{inner.Width, &ir.Var{Name: "candidate", Words: 1}, &ir.Var{Name: "open", Words: 1}})
				return []*ir.Stmt{setWord(inner.Var, choices[len(choices)-1].index())}
			case inner.Kind == ir.Keep && inner.ID == s.ID:
				c := choices[len(choices)-1]
				return []*ir.Stmt{setWord(c.open, ir.Choose(inner.Y, ir.Binary(ir.Add, inner.X, ir.Int(1)), ir.Int(c.count)))}
			}
			return nil
		})
		outcomes := 1
		for _, c := range choices {
			outcomes *= c.count
		}
		if outcomes > unpolledOutcomes {
			step = append([]*ir.Stmt{{Kind: ir.Poll}}, step...)
		}
		for _, c := range slices.Backward(choices) {
			taken := &ir.Stmt{
				Kind: ir.If, X: ir.Binary(ir.Eq, ir.LoadBits(c.open, ir.Int(0), 64), c.index()),
				Body: append([]*ir.Stmt{setWord(c.open, ir.Int(c.count))}, step...),
			}
			step = []*ir.Stmt{
				setWord(c.open, ir.Int(0)),
				{Kind: ir.For, Var: c.candidate, X: ir.Int(0), Y: ir.Int(c.count), Body: []*ir.Stmt{taken}},
			}
		}
		return step
	})
}

func (c countedChoice) index() *ir.Expr {
	return ir.LoadBits(c.candidate, ir.Int(0), 64).Within(ir.UpTo(uint64(c.count - 1)))
}

func setWord(v *ir.Var, value *ir.Expr) *ir.Stmt {
	return &ir.Stmt{Kind: ir.Store, Var: v, X: ir.Int(0), Width: 64, Y: value}
}

// countable reports whether an Explore's choices are few and small, and none is in a loop.
func countable(explore *ir.Stmt) bool {
	count, small := 0, true
	isChoice := func(s *ir.Stmt) bool { return s.Kind == ir.Resume && s.ID == explore.ID }
	ir.Walk(explore.Body, func(s *ir.Stmt) {
		if isChoice(s) {
			count = count + 1
			small = small && s.Width > 0 && s.Width <= mostCandidates
		} else if small && (s.Kind == ir.For || s.Kind == ir.Loop || s.Kind == ir.Explore) {
			ir.Walk(s.Body, func(inner *ir.Stmt) { small = small && !isChoice(inner) })
		}
	})
	return small && count > 0 && count <= mostChoices
}

// rewrite puts what replace returns in the place of each statement, in order and inner ones first. Nil keeps it.
// What does not change is not copied.
func rewrite(body []*ir.Stmt, replace func(*ir.Stmt) []*ir.Stmt) []*ir.Stmt {
	var result []*ir.Stmt
	for i, s := range body {
		if inner, other := rewrite(s.Body, replace), rewrite(s.Else, replace); !slices.Equal(inner, s.Body) || !slices.Equal(other, s.Else) {
			changed := *s
			changed.Body, changed.Else = inner, other
			s = &changed
		}
		replacement := replace(s)
		if result == nil && (replacement != nil || s != body[i]) {
			result = append(make([]*ir.Stmt, 0, len(body)+len(replacement)), body[:i]...)
		}
		if replacement != nil {
			result = append(result, replacement...)
		} else if result != nil {
			result = append(result, s)
		}
	}
	if result == nil {
		return body
	}
	return result
}
