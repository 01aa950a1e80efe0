package liveness

import "github.com/fgc/fgc/runtime/machine"

// Strongly connected components, by Tarjan's algorithm with explicit stacks and one word for each state.
//
// A state's rank is 0 until it is visited, and `closed` once its component has been handed over or if it is left out
// of the search. In between it is 1 plus the lowest place on the stack that the state is known to reach, so a state is
// the root of a component when its rank still points at itself. Components come out successors first, which lets
// callers propagate reachability without reversed edges: those would cost half as much memory again as the graph.

const closed = ^uint32(0)

type componentFinder struct {
	*pass
	rank   []uint32
	stack  []uint32
	frames []move // where each suspended state goes on
	blank  bool   // every rank is 0
}

// reset opens every state whose flags, under mask, are want, and closes the rest.
func (f *componentFinder) reset(mask, want uint8) {
	f.allocate()
	for s, flags := range f.flags {
		f.rank[s] = uint32(machine.Bit(flags&mask == want)) - 1
	}
}

// allocate sizes the stacks for the worst case. Pages that stay untouched cost nothing, and growing would copy.
func (f *componentFinder) allocate() {
	f.blank = false
	if n := f.g.states; f.rank == nil {
		f.rank = make([]uint32, n)
		f.stack = make([]uint32, 0, n)
		f.frames = make([]move, 0, n)
	}
}

// inside reports, during a visit, whether a followed edge from the component stays in it.
func (f *componentFinder) inside(e edge) bool { return f.rank[e.to] != closed }

// from visits each component of open states that root reaches, root's own last. The members are only lent.
func (f *componentFinder) from(root uint32, follow filter, visit func(members []uint32)) {
	rank := f.rank
	if rank[root] != 0 {
		return
	}
	stack := append(f.stack[:0], root)
	frames := f.frames[:0]
	state := root
	next := 0
	low := uint32(1)
	rank[root] = low
	for {
		for edges := f.g.edges(state); next < len(edges); {
			e := edges[next]
			next++
			if !follow.admits(e) {
				continue
			}
			if r := rank[e.to]; r != 0 {
				low = min(low, r)
				continue
			}
			f.tick()
			rank[state] = low
			frames = append(frames, move{state, uint32(next)})
			stack = append(stack, e.to)
			state, edges, next, low = e.to, f.g.edges(e.to), 0, uint32(len(stack))
			rank[state] = low
		}
		rank[state] = low
		if members := stack[low-1:]; members[0] == state {
			f.tick()
			visit(members)
			for _, s := range members {
				rank[s] = closed
			}
			stack, low = stack[:low-1], closed
		}
		if len(frames) == 0 {
			return
		}
		top := frames[len(frames)-1]
		frames = frames[:len(frames)-1]
		state = top.from
		next = int(top.index)
		low = min(low, rank[top.from])
	}
}

// hasExit reports, during a visit, whether a followed edge leaves the component.
func (f *componentFinder) hasExit(members []uint32, follow filter) bool {
	for _, s := range members {
		for _, e := range f.g.edges(s) {
			if follow.admits(e) && !f.inside(e) {
				return true
			}
		}
	}
	return false
}
