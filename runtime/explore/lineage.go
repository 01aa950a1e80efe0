package explore

// No state has a parent pointer. States join the queue in the order in which their parents first emit them, so a
// checkpoint every few hundred states says between which two a parent lies, and expanding that stretch again finds
// it. A trace costs at most one stretch for each step, and never more than the search did.

import (
	"errors"
	"slices"
	"sort"

	"github.com/fgc/fgc/runtime/machine"
)

var errUnrepeatable = errors.New("a state's successors were not the same the second time")

// checkpoint says that the queue had child states when the state numbered parent came to be expanded.
type checkpoint struct{ parent, child int }

func (s *search) mark(next checkpoint) {
	last := &s.checkpoints[len(s.checkpoints)-1]
	if next.child == last.child {
		*last = next
	} else if next.parent-last.parent+next.child-last.child >= s.checkpointEvery {
		s.checkpoints = append(s.checkpoints, next)
	}
}

// lineage finds parents. It keeps those of one stretch, which is all that a walk backwards needs.
type lineage struct {
	*search
	worker  *machine.Worker
	canon   *canonicaliser
	stretch checkpoint
	parents []int // of the states from stretch.child on
	next    int   // the state to expand next
	buffer  []uint64
}

func (s *search) newLineage() *lineage {
	return &lineage{search: s, worker: s.NewWorker(), canon: newCanonicaliser(s.Machine)}
}

// path is the numbers of the states on the first shortest path to a state, both ends included.
func (l *lineage) path(state int) ([]int, error) {
	path := []int{state}
	for state >= l.initial {
		var err error
		if state, err = l.parent(state); err != nil {
			return nil, err
		}
		path = append(path, state)
	}
	slices.Reverse(path)
	return path, nil
}

func (l *lineage) parent(child int) (int, error) {
	after := sort.Search(len(l.checkpoints), func(i int) bool { return l.checkpoints[i].child > child })
	if stretch := l.checkpoints[after-1]; stretch != l.stretch {
		l.stretch, l.parents, l.next = stretch, l.parents[:0], stretch.parent
	}
	for ; l.stretch.child+len(l.parents) <= child; l.next++ {
		if l.next >= min(child, l.expanded) {
			return 0, errUnrepeatable
		}
		successors := l.successors(l.next)
		l.canon.apply(successors)
		for successor := range slices.Chunk(successors, l.Words) {
			if number := l.stretch.child + len(l.parents); number < l.store.Len() && slices.Equal(successor, l.read(number)) {
				l.parents = append(l.parents, l.next)
			}
		}
	}
	return l.parents[child-l.stretch.child], nil
}

// successors expands one state, and leaves what it raised in the worker.
func (l *lineage) successors(state int) []uint64 {
	w := l.worker
	w.Out, w.Tags = w.Out[:0], w.Tags[:0]
	w.ClearViolations()
	l.Routines[machine.Expand](w, l.read(state))
	return w.Out
}

// read returns a state, which is good until the next call.
func (l *lineage) read(state int) []uint64 {
	l.buffer = l.store.Read(l.buffer[:0], state, state+1)
	return l.buffer
}
