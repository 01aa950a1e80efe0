package liveness

import "github.com/fgc/fgc/runtime/machine"

// Graph is every reachable state and every successor. States are numbered in breadth-first order, so a lower number
// is never further from the start, and there are at most 2^31. Append the edges while searching, and set the other
// fields before Check.
type Graph struct {
	// Read appends the states numbered from up to to. Several goroutines call it at once.
	Read func(buffer []uint64, from, to int) []uint64
	// Initial is the number of initial states.
	Initial int
	// Cut says that a finding cut off a state or an outcome, so that no goal or eventually can be judged.
	Cut bool

	// Pages of exact size spare the copies and the slack of one growing array.
	pages     []page
	states    int
	edgeCount int64
}

const (
	pageShift = 12
	pageSize  = 1 << pageShift
)

// page holds the edges of pageSize states, in compressed rows: those of the i-th are edges[first[i]:first[i+1]].
type page struct {
	first   *[pageSize + 1]uint32
	endTags *[pageSize]uint8 // the low byte of each state's TagEnd
	edges   []edge
}

// edge is a successor and the tag that Expand gave it.
type edge struct{ to, tag uint32 }

// Append takes in Expand's tags for the next states, each closed by its TagEnd, and the number of the successor for
// every other tag. It keeps neither slice.
func (g *Graph) Append(targets, tags []uint32) {
	g.edgeCount += int64(len(targets))
	for len(tags) > 0 {
		if g.states == len(g.pages)*pageSize {
			g.addPage()
		}
		p := &g.pages[len(g.pages)-1]
		edges := p.edges
		slot := g.states % pageSize
		used := 0
		for ; used < len(tags) && slot < pageSize; used++ {
			if tag := tags[used]; tag&machine.TagEnd == 0 {
				edges = append(edges, edge{targets[0], tag})
				targets = targets[1:]
			} else {
				p.endTags[slot] = uint8(tag)
				p.first[slot+1] = uint32(len(edges))
				slot++
				g.states++
			}
		}
		p.edges = edges
		tags = tags[used:]
	}
	if len(targets) > 0 {
		panic("liveness: a successor has no tag")
	}
}

// addPage copies the full page's edges to a slice of their size, and hands its roomy buffer on to the next.
func (g *Graph) addPage() {
	next := page{first: new([pageSize + 1]uint32), endTags: new([pageSize]uint8)}
	if len(g.pages) > 0 {
		full := &g.pages[len(g.pages)-1]
		next.edges = full.edges[:0]
		full.edges = append([]edge(nil), full.edges...)
	}
	g.pages = append(g.pages, next)
}

// Len is the number of states whose edges have been appended.
func (g *Graph) Len() int { return g.states }

// Bytes is about how much memory the graph holds.
func (g *Graph) Bytes() int64 {
	const perEdge, perState = 8, 6
	return g.edgeCount*perEdge + int64(len(g.pages))*pageSize*perState
}

func (g *Graph) edges(state uint32) []edge {
	p := &g.pages[state>>pageShift]
	slot := state % pageSize
	return p.edges[p.first[slot]:p.first[slot+1]]
}

func (g *Graph) endTag(state uint32) uint8 { return g.pages[state>>pageShift].endTags[state%pageSize] }

// words returns a copy of a state.
func (g *Graph) words(state uint32) []uint64 { return g.Read(nil, int(state), int(state)+1) }

// move names an edge by its state, and its index among that state's edges.
type move struct{ from, index uint32 }

// to is the state that a move leads to.
func (g *Graph) to(m move) uint32 { return g.edges(m.from)[m.index].to }

// noState compares as further than every state.
const noState = ^uint32(0)

// edgeFilter selects the edges whose tags, under mask, are want.
type edgeFilter struct{ mask, want uint32 }

var (
	anyStep = edgeFilter{}
	noCrash = edgeFilter{mask: machine.TagCrash}
	// A fair step is one that the manual calls owed: a run's call, or a fair action or flow, with no crash.
	fairStep = edgeFilter{mask: machine.TagCrash | machine.TagFair, want: machine.TagFair}
)

func (f edgeFilter) admits(e edge) bool { return e.tag&f.mask == f.want }
