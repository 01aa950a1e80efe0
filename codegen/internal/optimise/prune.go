package optimise

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// Pruning is dead-store elimination, by a backward liveness analysis of words.
//
// What is live at the head of a loop only grows, so the whole body is swept again until none does. Iterating each loop
// to its own fixed point would cost a factor for each level of nesting. Only tracked variables need the analysis.
// Any other is a temporary that is written once, before its uses, and so is needed exactly if a kept statement uses it.

// liveSet has a bit for each word of a tracked variable that may be read before it is next written.
type liveSet []uint64

func (l liveSet) has(bit int) bool { return l[bit/64]>>(bit%64)&1 != 0 }
func (l liveSet) add(bit int)      { l[bit/64] |= 1 << (bit % 64) }
func (l liveSet) remove(bit int)   { l[bit/64] &^= 1 << (bit % 64) }

func (l liveSet) addAll(other liveSet) (grew bool) {
	for i, bits := range other {
		grew = grew || bits&^l[i] != 0
		l[i] |= bits
	}
	return grew
}

// track records that the output reads v while v may still change.
func (e *evaluator) track(v *ir.Var) {
	if _, ok := e.tracked[v]; !ok {
		e.tracked[v] = e.trackedWords
		e.trackedWords += v.Words
	}
}

type pruner struct {
	*evaluator
	// live is what is live after the statement being swept.
	live liveSet
	// used has the variables that a kept statement reads, and seen the expressions that have been searched for them.
	used map[*ir.Var]bool
	seen map[*ir.Expr]bool
	// atExit is what is live after each labelled statement, and atHead what is live at the start of each loop's body.
	atExit map[*ir.Label]liveSet
	atHead map[*ir.Stmt]liveSet
	// grew says that this sweep has added to atHead, so that its result cannot be trusted.
	grew bool
}

// mostSweeps keeps the time linear. The last sweep takes everything to be live at the head of every loop.
const mostSweeps = 6

// prune returns the evaluator's output without the stores that nothing reads.
func (e *evaluator) prune(body []*ir.Stmt) []*ir.Stmt {
	p := &pruner{
		evaluator: e,
		live:      make(liveSet, (e.trackedWords+63)/64),
		used:      map[*ir.Var]bool{},
		seen:      map[*ir.Expr]bool{},
		atExit:    map[*ir.Label]liveSet{},
		atHead:    map[*ir.Stmt]liveSet{},
	}
	for sweep := 1; sweep <= mostSweeps; sweep++ {
		if sweep == mostSweeps {
			p.assumeAllLiveInLoops()
		}
		clear(p.live)
		p.needShared() // The caller may read them.
		p.grew = false
		kept := p.sweep(body)
		if !p.grew {
			return kept
		}
	}
	panic("optimise: a live set grew although it was full")
}

func (p *pruner) assumeAllLiveInLoops() {
	for _, head := range p.atHead {
		for i := range head {
			head[i] = allBits
		}
	}
}

// bitsOf returns the range of a liveSet for the word of v at an offset, or for all of v if the offset is nil or varies.
// The range is empty if v is not tracked.
func (p *pruner) bitsOf(v *ir.Var, offset *ir.Expr) (from, to int) {
	first, ok := p.tracked[v]
	if !ok {
		return 0, 0
	}
	if offset != nil && offset.Op == ir.Const {
		bit := first + int(offset.Lo/64)
		return bit, bit + 1
	}
	return first, first + v.Words
}

func (p *pruner) need(v *ir.Var, offset *ir.Expr) {
	from, to := p.bitsOf(v, offset)
	for bit := from; bit < to; bit++ {
		p.live.add(bit)
	}
}

func (p *pruner) needShared() {
	if p.shared != nil {
		p.need(p.shared.Var, nil)
	}
}

// needInputs marks all that a kept statement itself reads.
func (p *pruner) needInputs(s *ir.Stmt) {
	// The evaluator loads from a tracked variable only to pin the value, so no such load is deep in an expression.
	if s.Kind == ir.Store && s.Y.Op == ir.Load {
		p.need(s.Y.Var, s.Y.X)
	}
	if source := s.Source(); source != nil {
		p.need(source, nil)
		p.used[source] = true
	}
	if s.Kind == ir.Call {
		p.needShared()
	}
	p.use(s.X)
	p.use(s.Y)
}

func (p *pruner) use(e *ir.Expr) {
	if e == nil || e.Op == ir.Const || p.seen[e] {
		return
	}
	p.seen[e] = true
	if e.Op == ir.Load {
		p.used[e.Var] = true
	}
	p.use(e.X)
	p.use(e.Y)
	p.use(e.Z)
}

// sweep returns body without its dead stores, and takes p.live from the end of body to its start.
// Dropping statements brings others together, so this is also where neighbours are merged.
func (p *pruner) sweep(body []*ir.Stmt) []*ir.Stmt {
	var kept []*ir.Stmt
	for _, s := range slices.Backward(body) {
		if left := p.sweepStatement(s); left != nil {
			p.needInputs(left)
			kept = append(kept, left)
		}
	}
	slices.Reverse(kept)
	kept = p.mergeCovers(kept)
	return p.hoistGuards(kept)
}

// sweepStatement returns s without its dead stores, or nil if nothing is left of it.
func (p *pruner) sweepStatement(s *ir.Stmt) *ir.Stmt {
	switch s.Kind {
	case ir.Store, ir.Clear, ir.Copy:
		return p.sweepStore(s)
	case ir.If:
		return p.sweepIf(s)
	case ir.Block, ir.Loop, ir.For, ir.Explore:
		return p.sweepScope(s)
	case ir.Break:
		copy(p.live, p.atExit[s.Label])
	case ir.Call, ir.Resume, ir.Keep, ir.Emit, ir.Tag, ir.Cover, ir.Violate, ir.Event, ir.Poll:
		// These have effects outside the Func, and always stay.
	case ir.Pause:
		panic("optimise: the evaluator wrote a pause")
	}
	return s
}

// sweepStore keeps a write if it may be read, and ends the life of what it is sure to overwrite.
func (p *pruner) sweepStore(s *ir.Stmt) *ir.Stmt {
	_, isTracked := p.tracked[s.Var]
	isRead := !isTracked && p.used[s.Var]
	// The evaluator's stores at constant offsets are all of whole words.
	overwrites := s.X == nil || s.X.Op == ir.Const
	from, to := p.bitsOf(s.Var, s.X)
	for bit := from; bit < to; bit++ {
		isRead = isRead || p.live.has(bit)
		if overwrites {
			p.live.remove(bit)
		}
	}
	if !isRead {
		return nil
	}
	return s
}

func (p *pruner) sweepIf(s *ir.Stmt) *ir.Stmt {
	after := slices.Clone(p.live)
	yes := p.sweep(s.Body)
	beforeYes := p.live
	p.live = after
	no := p.sweep(s.Else)
	p.live.addAll(beforeYes)
	return p.branch(s.X, yes, no)
}

// sweepScope sweeps a Block or a loop.
func (p *pruner) sweepScope(s *ir.Stmt) *ir.Stmt {
	after := slices.Clone(p.live)
	p.atExit[s.Label] = after
	p.live.addAll(p.atHead[s])
	swept := *s
	swept.Body = p.sweep(s.Body)
	if s.Kind == ir.For {
		p.live.addAll(after) // It may have no turns.
	}
	if s.IsLoop() {
		if p.atHead[s] == nil {
			p.atHead[s] = slices.Clone(after)
		}
		if p.atHead[s].addAll(p.live) {
			p.grew = true
		}
	}
	// An empty Loop never ends, which is an effect.
	if len(swept.Body) == 0 && s.Kind != ir.Loop {
		p.live = after
		return nil
	}
	return &swept
}

// branch returns an If whose Body is not empty, or nil if both arms are.
func (v *values) branch(cond *ir.Expr, yes, no []*ir.Stmt) *ir.Stmt {
	switch {
	case len(yes) > 0:
		return &ir.Stmt{Kind: ir.If, X: cond, Body: yes, Else: no}
	case len(no) > 0:
		return &ir.Stmt{Kind: ir.If, X: v.not(cond), Body: no}
	}
	return nil
}
