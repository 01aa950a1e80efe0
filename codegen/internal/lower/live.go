package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// A run keeps only the locals that it may still read, so that runs with the same future are the same value.
// This is the usual backward analysis. What is live at the head of each loop only grows, so whole passes are
// repeated until none does; iterating each loop to its own fixed point would cost a factor for each level of nesting.

// varSet is sorted, and never changed once made. Few variables are live at once, however many there are.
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

type liveness struct {
	ids     map[*ir.Var]int
	vars    []*ir.Var
	atExit  map[*ir.Label]varSet
	atHead  map[*ir.Stmt]varSet // of each loop and pause
	changed bool
}

func (a *liveness) id(v *ir.Var) int {
	id, known := a.ids[v]
	if !known {
		id = len(a.vars)
		a.ids[v], a.vars = id, append(a.vars, v)
	}
	return id
}

func (a *liveness) before(body []*ir.Stmt, live varSet) varSet {
	for _, s := range slices.Backward(body) {
		switch s.Kind {
		case ir.Break:
			live = a.atExit[s.Label]
		case ir.If:
			live = a.before(s.Body, live).union(a.before(s.Else, live))
		case ir.Block:
			a.atExit[s.Label] = live
			if inner := a.before(s.Body, live); s.Label == labelling || s.Label == searching {
				live = live.union(inner)
			} else {
				live = inner
			}
		case ir.Pause:
			live = a.before(s.Body, live)
			a.atHead[s] = live
		case ir.Loop, ir.For, ir.Explore:
			live = a.loop(s, live)
		default:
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

func (a *liveness) loop(s *ir.Stmt, after varSet) varSet {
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

// findLive gives each of a flow's positions its record.
func (l *lowering) findLive(m *transition) {
	a := &liveness{ids: map[*ir.Var]int{}, atExit: map[*ir.Label]varSet{}, atHead: map[*ir.Stmt]varSet{}, changed: true}
	var atStart varSet
	for a.changed {
		a.changed = false
		atStart = a.before(m.code, nil)
	}
	locals := func(live varSet) (found []value) {
		for _, id := range slices.Backward(live) {
			v := a.vars[id]
			if v == l.next.v || slices.ContainsFunc(m.args, func(arg value) bool { return arg.v == v }) {
				continue
			}
			if l.types[v] == nil {
				l.types[v] = bitsType(64)
				l.noSymmetry("a run of " + m.Name + " holds a value of no known type")
			}
			found = append(found, value{t: l.types[v], v: v, at: zero})
		}
		return found
	}
	for _, p := range m.positions {
		p.live = slices.Concat(m.args, locals(a.atHead[p.pause]))
		fields := make([]machine.Field, len(p.live))
		for i, local := range p.live {
			fields[i] = machine.Field{Name: local.v.Name, Type: local.t}
		}
		p.record = machine.RecordOf("", fields...)
	}
	// The analysis cannot tell that some paths are impossible, and a run must not pick up what a register last held.
	m.code = append(l.capture(func() {
		for _, local := range locals(atStart) {
			l.clear(local)
		}
	}).stmts, m.code...)
}
