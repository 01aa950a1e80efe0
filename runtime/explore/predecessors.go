package explore

// No state has a parent pointer, which would often take more memory than the state. Parents are found again instead.
//
// States join the queue in the order in which their parents first emit them. A checkpoint every few hundred states
// therefore says between which two states a parent lies, and expanding that stretch again finds it. A trace costs at
// most one stretch for each step, and never more than the search did.

import (
	"errors"
	"slices"
	"sort"

	"github.com/fgc/fgc/runtime/machine"
)

var errUnrepeatable = errors.New("a state's successors were not the same the second time")

// checkpoint says that the queue had child states when the state numbered parent came to be expanded.
type checkpoint struct{ parent, child int }

// offerCheckpoint keeps a checkpoint if it is far enough from the last.
func (s *search) offerCheckpoint(next checkpoint) {
	last := &s.checkpoints[len(s.checkpoints)-1]
	expanded := next.parent - last.parent
	added := next.child - last.child
	if added == 0 {
		// None of the states between them is a parent, so the later one is the better start.
		*last = next
	} else if expanded+added >= s.tuning.checkpointEvery {
		s.checkpoints = append(s.checkpoints, next)
	}
}

// predecessorSearch finds parents. It remembers those of one stretch, which is all that a walk backwards needs.
type predecessorSearch struct {
	*search
	worker  *machine.Worker
	canon   *canonicaliser
	stretch checkpoint // where the remembered stretch begins
	parents []int      // the parents of the states from stretch.child on
	next    int        // the state of the stretch to expand next
	buffer  []uint64   // for read
}

func (s *search) newPredecessorSearch() *predecessorSearch {
	return &predecessorSearch{search: s, worker: s.NewWorker(), canon: newCanonicaliser(s.Machine)}
}

// path returns the states on the first shortest path to a state, both ends included.
func (p *predecessorSearch) path(state int) ([]int, error) {
	path := []int{state}
	for state >= p.initial {
		parent, err := p.parent(state)
		if err != nil {
			return nil, err
		}
		path = append(path, parent)
		state = parent
	}
	slices.Reverse(path)
	return path, nil
}

// parent returns the first state that has child as a successor.
func (p *predecessorSearch) parent(child int) (int, error) {
	after := sort.Search(len(p.checkpoints), func(i int) bool { return p.checkpoints[i].child > child })
	if stretch := p.checkpoints[after-1]; stretch != p.stretch {
		p.stretch = stretch
		p.parents = p.parents[:0]
		p.next = stretch.parent
	}
	for p.firstOrphan() <= child {
		if p.next >= min(child, p.expanded) {
			return 0, errUnrepeatable
		}
		p.adoptChildren(p.next)
		p.next++
	}
	return p.parents[child-p.stretch.child], nil
}

// firstOrphan is the first state of the stretch whose parent is not known yet.
func (p *predecessorSearch) firstOrphan() int { return p.stretch.child + len(p.parents) }

// adoptChildren replays the expansion of a state. A successor was new then just if it is the next in the queue.
func (p *predecessorSearch) adoptChildren(state int) {
	successors := p.successors(state)
	p.canon.apply(successors)
	for successor := range slices.Chunk(successors, p.Words) {
		orphan := p.firstOrphan()
		if orphan < p.set.Len() && slices.Equal(successor, p.read(orphan)) {
			p.parents = append(p.parents, state)
		}
	}
}

// successors expands one state, and leaves its violations in the worker.
func (p *predecessorSearch) successors(state int) []uint64 {
	w := p.worker
	w.Out = w.Out[:0]
	w.Tags = w.Tags[:0]
	w.ClearViolations()
	p.Routines[machine.Expand](w, p.read(state))
	return w.Out
}

// read returns a state, which is valid until the next call.
func (p *predecessorSearch) read(state int) []uint64 {
	p.buffer = p.set.Read(p.buffer[:0], state, state+1)
	return p.buffer
}
