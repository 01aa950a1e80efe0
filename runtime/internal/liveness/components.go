package liveness

import "github.com/fgc/fgc/runtime/machine"

// Strongly connected components, by Tarjan's algorithm with explicit stacks. As in Pearce's variant, one word for each
// state serves as both its index and its low link.
//
// That word, the rank, is unvisited at first. It is closed once the state's component has been visited, or if the state
// is left out of the search. In between it is 1 plus the lowest place on the stack that the state is known to reach, so
// a state is the root of a component when its rank still points at itself.
//
// Components come out successors first, which lets callers propagate reachability without reversed edges. Those would
// cost half as much memory again as the graph.

const (
	unvisited = 0
	closed    = ^uint32(0) // greater than every other rank, so an edge to a closed state lowers none
)

type componentFinder struct {
	*pass
	rank   []uint32 // by state
	stack  []uint32 // the states whose components are not complete
	frames []move   // the depth-first path, as the edge at which each suspended state goes on
	blank  bool     // every rank is known to be 0, as shortestPath needs
}

// reset opens the states that a filter admits, and closes the rest.
func (f *componentFinder) reset(open stateFilter) {
	f.allocate()
	for s, flags := range f.flags {
		// This is unvisited or closed, with no branch.
		f.rank[s] = uint32(machine.Bit(open.admits(flags))) - 1
	}
}

// allocate sizes the stacks for the worst case. Pages that stay untouched cost nothing, and growing would copy.
func (f *componentFinder) allocate() {
	f.blank = false
	if f.rank == nil {
		f.rank = make([]uint32, f.g.states)
		f.stack = make([]uint32, 0, f.g.states)
		f.frames = make([]move, 0, f.g.states)
	}
}

// inside reports, during a visit, whether a followed edge from the component stays in it. Any other state that such
// an edge leads to is closed by then.
func (f *componentFinder) inside(e edge) bool { return f.rank[e.to] != closed }

// visitFrom visits each component of open states that root reaches, root's own last. The first member is the one by
// which the component was entered, and the slice is valid only during the visit.
func (f *componentFinder) visitFrom(root uint32, follow edgeFilter, visit func(members []uint32)) {
	rank := f.rank
	if rank[root] != unvisited {
		return
	}
	stack := append(f.stack[:0], root)
	frames := f.frames[:0]
	// These are the state in hand, its next edge, and its rank so far.
	state := root
	next := 0
	low := uint32(1)
	rank[root] = low
	for {
		edges := f.g.edges(state)
		for next < len(edges) {
			e := edges[next]
			next++
			if !follow.admits(e) {
				continue
			}
			if r := rank[e.to]; r != unvisited {
				low = min(low, r)
				continue
			}
			// Suspend this state, and descend.
			f.tick()
			rank[state] = low
			frames = append(frames, move{state, uint32(next)})
			stack = append(stack, e.to)
			state = e.to
			edges = f.g.edges(state)
			next = 0
			low = uint32(len(stack))
			rank[state] = low
		}
		rank[state] = low
		if members := stack[low-1:]; members[0] == state {
			f.tick()
			visit(members)
			for _, s := range members {
				rank[s] = closed
			}
			stack = stack[:low-1]
			low = closed
		}
		if len(frames) == 0 {
			return
		}
		// Resume the parent, which reaches all that this state does.
		parent := frames[len(frames)-1]
		frames = frames[:len(frames)-1]
		state = parent.from
		next = int(parent.index)
		low = min(low, rank[state])
	}
}

// hasExit reports, during a visit, whether a followed edge leaves the component.
func (f *componentFinder) hasExit(members []uint32, follow edgeFilter) bool {
	for _, s := range members {
		for _, e := range f.g.edges(s) {
			if follow.admits(e) && !f.inside(e) {
				return true
			}
		}
	}
	return false
}
