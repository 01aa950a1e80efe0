package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// liveSet has a bit for each word of a tracked variable that may be read before it is next written.
type liveSet []uint64

func (l liveSet) add(other liveSet) (grew bool) {
	for i, bits := range other {
		grew = grew || bits&^l[i] != 0
		l[i] |= bits
	}
	return grew
}

func (e *evaluator) track(v *ir.Var) {
	if _, ok := e.tracked[v]; !ok {
		e.tracked[v] = e.trackedWords
		e.trackedWords += v.Words
	}
}

// pruner walks backwards, again and again until no more is found to be live at the head of any loop. A temporary is
// written once, before its uses, so it needs only a mark.
type pruner struct {
	*evaluator
	live   liveSet
	used   map[*ir.Var]bool
	seen   map[*ir.Expr]bool
	atExit map[*ir.Label]liveSet
	atHead map[*ir.Stmt]liveSet
	grew   bool
}

// mostSweeps keeps the time linear: the last takes everything to be live at the head of every loop.
const mostSweeps = 6

func (e *evaluator) prune(body []*ir.Stmt) []*ir.Stmt {
	p := &pruner{
		evaluator: e, live: make(liveSet, (e.trackedWords+63)/64),
		used: map[*ir.Var]bool{}, seen: map[*ir.Expr]bool{}, atExit: map[*ir.Label]liveSet{},
		atHead: map[*ir.Stmt]liveSet{},
	}
	for sweeps := 1; ; sweeps++ {
		clear(p.live)
		p.needShared()
		p.grew = false
		if kept := p.sweep(body); !p.grew {
			return kept
		}
		for _, head := range p.atHead {
			for i := 0; sweeps == mostSweeps-1 && i < len(head); i++ {
				head[i] = allBits
			}
		}
	}
}

// bitsOf is the bits of a liveSet for the word of v at offset, or for all its words if offset is nil or not constant.
func (p *pruner) bitsOf(v *ir.Var, offset *ir.Expr) (from, to int) {
	first, ok := p.tracked[v]
	switch {
	case !ok:
		return 0, 0
	case offset != nil && offset.Op == ir.Const:
		return first + int(offset.Lo/64), first + int(offset.Lo/64) + 1
	}
	return first, first + v.Words
}

func (p *pruner) need(v *ir.Var, offset *ir.Expr) {
	for bit, end := p.bitsOf(v, offset); bit < end; bit++ {
		p.live[bit/64] |= 1 << (bit % 64)
	}
}

func (p *pruner) needShared() {
	if p.shared != nil {
		p.need(p.shared.Var, nil)
	}
}

// needTracked marks what s itself reads of tracked variables, which only a pin or a whole variable can.
func (p *pruner) needTracked(s *ir.Stmt) {
	switch {
	case s.Kind == ir.Store && s.Y.Op == ir.Load:
		p.need(s.Y.Var, s.Y.X)
	case s.Kind == ir.Copy:
		p.need(s.Src, nil)
	case s.Kind == ir.Emit, s.Kind == ir.Event:
		p.need(s.Var, nil)
	case s.Kind == ir.Call:
		p.needShared()
	}
}

func (p *pruner) use(e *ir.Expr) {
	if e != nil && e.Op != ir.Const && !p.seen[e] {
		p.seen[e], p.used[e.Var] = true, true
		p.use(e.X)
		p.use(e.Y)
		p.use(e.Z)
	}
}

// matters reports whether what s writes may be read, and ends the life of what it overwrites.
func (p *pruner) matters(s *ir.Stmt) (read bool) {
	if _, ok := p.tracked[s.Var]; !ok {
		return p.used[s.Var]
	}
	for bit, end := p.bitsOf(s.Var, s.X); bit < end; bit++ {
		read = read || p.live[bit/64]>>(bit%64)&1 != 0
		if s.X == nil || s.X.Op == ir.Const {
			p.live[bit/64] &^= 1 << (bit % 64)
		}
	}
	return read
}

func (p *pruner) sweep(body []*ir.Stmt) []*ir.Stmt {
	var kept []*ir.Stmt
	for _, s := range slices.Backward(body) {
		s = p.swept(s)
		if s != nil {
			p.needTracked(s)
			p.use(s.X)
			p.use(s.Y)
			if s.Kind == ir.Emit || s.Kind == ir.Event {
				p.used[s.Var] = true
			}
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return p.hoistGuards(p.mergeCovers(kept))
}

// swept is s without its dead stores, or nil if nothing is left of it.
func (p *pruner) swept(s *ir.Stmt) *ir.Stmt {
	switch s.Kind {
	case ir.Store, ir.Clear, ir.Copy:
		if !p.matters(s) {
			return nil
		}
	case ir.Break:
		copy(p.live, p.atExit[s.Label])
	case ir.If:
		after := slices.Clone(p.live)
		yes := p.sweep(s.Body)
		after, p.live = p.live, after
		no := p.sweep(s.Else)
		p.live.add(after)
		return p.branch(s.X, yes, no)
	case ir.Block, ir.Loop, ir.For, ir.Explore:
		after, inner := slices.Clone(p.live), *s
		p.atExit[s.Label] = after
		p.live.add(p.atHead[s])
		inner.Body = p.sweep(s.Body)
		if s.Kind == ir.For {
			p.live.add(after)
		}
		if s.Kind != ir.Block {
			if p.atHead[s] == nil {
				p.atHead[s] = slices.Clone(after)
			}
			p.grew = p.atHead[s].add(p.live) || p.grew
		}
		if len(inner.Body) == 0 && s.Kind != ir.Loop {
			p.live = after
			return nil
		}
		return &inner
	}
	return s
}

func (v *values) branch(cond *ir.Expr, yes, no []*ir.Stmt) *ir.Stmt {
	switch {
	case len(yes) > 0:
		return &ir.Stmt{Kind: ir.If, X: cond, Body: yes, Else: no}
	case len(no) > 0:
		return &ir.Stmt{Kind: ir.If, X: v.not(cond), Body: no}
	}
	return nil
}
