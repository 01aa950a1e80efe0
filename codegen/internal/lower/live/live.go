// Package live finds the local variables that a flow's code may still read at each Pause.
//
// A run keeps only those, so that runs with the same future are the same value. This is the usual backward dataflow
// analysis. The set at the head of each loop only grows, so whole passes are repeated until none does. Iterating each
// loop to its own fixed point would cost a factor for each level of nesting.
package live

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
)

// Result is the live variables of one piece of code. Each list is in an order that depends only on the code.
type Result struct {
	analysis *analysis
	atEntry  varSet
}

// Analyse computes the live variables of code.
func Analyse(code []*ir.Stmt) Result {
	a := &analysis{ids: map[*ir.Var]int{}, atExit: map[*ir.Label]varSet{}, atHead: map[*ir.Stmt]varSet{}}
	for {
		a.changed = false
		atEntry := a.before(code, nil)
		if !a.changed {
			return Result{a, atEntry}
		}
	}
}

// AtEntry lists the variables that the code may read before it writes them.
func (r Result) AtEntry() []*ir.Var { return r.variables(r.atEntry) }

// At lists the variables that are live at a Pause, including those that its guard reads.
func (r Result) At(pause *ir.Stmt) []*ir.Var { return r.variables(r.analysis.atHead[pause]) }

func (r Result) variables(set varSet) []*ir.Var {
	var vars []*ir.Var
	for _, id := range slices.Backward(set) {
		vars = append(vars, r.analysis.vars[id])
	}
	return vars
}

// analysis is the state of the iteration.
type analysis struct {
	// ids numbers the variables as they are met, and vars is its inverse.
	ids  map[*ir.Var]int
	vars []*ir.Var
	// atExit is what is live after the statement with each label.
	atExit map[*ir.Label]varSet
	// atHead is what is live at the head of each loop and Pause.
	atHead map[*ir.Stmt]varSet
	// changed says that the set of some loop grew in this pass.
	changed bool
}

func (a *analysis) id(v *ir.Var) int {
	id, known := a.ids[v]
	if !known {
		id = len(a.vars)
		a.ids[v] = id
		a.vars = append(a.vars, v)
	}
	return id
}

// before returns what is live before body, given what is live after it.
func (a *analysis) before(body []*ir.Stmt, live varSet) varSet {
	for _, s := range slices.Backward(body) {
		switch s.Kind {
		case ir.Break:
			live = a.atExit[s.Label]
		case ir.If:
			live = a.before(s.Body, live).union(a.before(s.Else, live))
		case ir.Block:
			a.atExit[s.Label] = live
			inner := a.before(s.Body, live)
			if mode.IsBlock(s) {
				// The routines of the other mode skip this block.
				live = live.union(inner)
			} else {
				live = inner
			}
		case ir.Pause:
			live = a.before(s.Body, live)
			a.atHead[s] = live
		case ir.Loop, ir.For, ir.Explore:
			live = a.loop(s, live)
		case ir.Call, ir.Keep, ir.Emit, ir.Tag, ir.Cover, ir.Violate, ir.Event, ir.Poll:
		// These write no local of this function.
		case ir.Store, ir.Clear, ir.Copy, ir.Resume:
			if s.Overwrites() {
				live = live.without(a.id(s.Var))
			}
		}
		s.Reads(func(v *ir.Var) {
			if v.Class == ir.Local {
				live = live.with(a.id(v))
			}
		})
	}
	return live
}

// loop makes one pass over a loop, starting from the set that the previous pass found at its head.
func (a *analysis) loop(s *ir.Stmt, after varSet) varSet {
	if s.Label != nil {
		a.atExit[s.Label] = after
	}
	next := a.atHead[s]
	if s.Kind != ir.Loop {
		next = next.union(after)
	}
	head := a.before(s.Body, next)
	if s.Kind == ir.For {
		head = head.without(a.id(s.Var)).union(after)
	}
	a.changed = a.changed || len(head) > len(a.atHead[s])
	a.atHead[s] = head
	return head
}

// varSet is a sorted set of variable numbers that is never changed once made.
// A bit set would be larger, since few variables are live at once, however many there are.
type varSet []int

func (s varSet) with(id int) varSet {
	if at, found := slices.BinarySearch(s, id); !found {
		return slices.Concat(s[:at], varSet{id}, s[at:])
	}
	return s
}

func (s varSet) without(id int) varSet {
	if at, found := slices.BinarySearch(s, id); found {
		return slices.Concat(s[:at], s[at+1:])
	}
	return s
}

func (s varSet) union(other varSet) varSet {
	if len(s) < len(other) {
		s, other = other, s
	}
	for _, id := range other {
		s = s.with(id)
	}
	return s
}
