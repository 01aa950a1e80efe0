package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// An Explore finds the outcomes of a step by running it again and again over a stack of choices. A step with a few
// small choices needs no stack. It becomes a loop for each choice, the first outermost:
//
//	open = 0
//	for candidate in 0 ..< count {
//		if open == candidate {
//			open = count
//			the step, whose Keep sets open to the next candidate worth trying
//		}
//	}
//
// A run that never gets to a choice leaves open at count, so the other candidates are skipped. These loops unroll as
// others do, which leaves each outcome its own straight code.

const (
	mostChoices    = 3
	mostCandidates = 8
	// unpolledOutcomes is the most outcomes that a step may have without polling at each, as an Explore does.
	unpolledOutcomes = 16
)

// choiceLoop is the loop that stands for one Resume.
type choiceLoop struct {
	count           int
	candidate, open *ir.Var
}

// choicesToLoops is the rule that rewrites an Explore whose choices are few and small.
func choicesToLoops(explore *ir.Stmt) ([]*ir.Stmt, bool) {
	if explore.Kind != ir.Explore || !hasSmallChoices(explore) {
		return nil, false
	}
	var loops []choiceLoop
	outcomes := 1
	step := ir.Rewrite(explore.Body, func(s *ir.Stmt) ([]*ir.Stmt, bool) {
		switch {
		case s.Kind == ir.Resume && s.ID == explore.ID:
			loop := newChoiceLoop(s.Width)
			loops = append(loops, loop)
			outcomes *= loop.count
			return []*ir.Stmt{ir.SetWord(s.Var, loop.index())}, true
		case s.Kind == ir.Keep && s.ID == explore.ID:
			loop := loops[len(loops)-1]
			following := ir.Binary(ir.Add, s.X, ir.Int(1))
			next := ir.Choose(s.Y, following, ir.Int(loop.count))
			return []*ir.Stmt{ir.SetWord(loop.open, next)}, true
		}
		return nil, false
	})
	if outcomes > unpolledOutcomes {
		step = append([]*ir.Stmt{{Kind: ir.Poll}}, step...)
	}
	for _, loop := range slices.Backward(loops) {
		step = loop.around(step)
	}
	return step, true
}

func newChoiceLoop(count int) choiceLoop {
	return choiceLoop{
		count:     count,
		candidate: &ir.Var{Name: "candidate", Words: 1},
		open:      &ir.Var{Name: "open", Words: 1},
	}
}

func (c choiceLoop) index() *ir.Expr {
	candidates := ir.UpTo(uint64(c.count - 1))
	return ir.LoadWord(c.candidate, 0).Within(candidates)
}

// around returns the loop with step as its body.
func (c choiceLoop) around(step []*ir.Stmt) []*ir.Stmt {
	count := ir.Int(c.count)
	isOpen := ir.Binary(ir.Eq, ir.LoadWord(c.open, 0), c.index())
	turn := &ir.Stmt{Kind: ir.If, X: isOpen, Body: append([]*ir.Stmt{ir.SetWord(c.open, count)}, step...)}
	return []*ir.Stmt{
		ir.SetWord(c.open, ir.Int(0)),
		{Kind: ir.For, Var: c.candidate, X: ir.Int(0), Y: count, Body: []*ir.Stmt{turn}},
	}
}

// hasSmallChoices reports whether an Explore's choices are few, each has few candidates, and none is in a loop.
func hasSmallChoices(explore *ir.Stmt) bool {
	isChoice := func(s *ir.Stmt) bool { return s.Kind == ir.Resume && s.ID == explore.ID }
	count := 0
	tooLarge := ir.Contains(explore.Body, func(s *ir.Stmt) bool {
		if isChoice(s) {
			count++
			return s.Width <= 0 || s.Width > mostCandidates
		}
		return s.IsLoop() && ir.Contains(s.Body, isChoice)
	})
	return !tooLarge && count > 0 && count <= mostChoices
}
