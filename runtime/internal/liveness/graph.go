package liveness

import (
	"github.com/fgc/fgc/runtime/machine"
)

// Graph is every reachable state and every successor. States are numbered in breadth-first order, and there are at
// most 2^31. Append the edges while searching, and set the other fields before Check.
type Graph struct {
	// Read appends the states numbered from up to to. Several goroutines call it at once.
	Read func(buffer []uint64, from, to int) []uint64
	// Initial is the number of initial states.
	Initial int
	// Cut says that a finding cut off a state or an outcome, so that no goal or eventually can be judged.
	Cut bool

	// Pages of exact size spare the copies and the slack of one growing array.
	pages  []page
	states int
	count  int64
}

const (
	pageShift = 12
	pageSize  = 1 << pageShift
)

// page holds the edges of pageSize states. Those of the i-th are edges[first[i]:first[i+1]].
type page struct {
	first *[pageSize + 1]uint32
	ends  *[pageSize]uint8 // the low byte of each TagEnd
	edges []edge
}

// edge is a successor and the tag that Expand gave it.
type edge struct{ to, tag uint32 }

// Append takes in Expand's tags for the next states, each closed by its TagEnd, and the number of the successor for
// every other tag. It keeps neither slice.
func (g *Graph) Append(targets, tags []uint32) {
	g.count += int64(len(targets))
	for len(tags) > 0 {
		if g.states == len(g.pages)*pageSize {
			g.turnPage()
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
				p.ends[slot], p.first[slot+1] = uint8(tag), uint32(len(edges))
				slot++
				g.states++
			}
		}
		p.edges, tags = edges, tags[used:]
	}
}

// turnPage trims the full page, and hands its roomy buffer on to the next.
func (g *Graph) turnPage() {
	next := page{first: new([pageSize + 1]uint32), ends: new([pageSize]uint8)}
	if len(g.pages) > 0 {
		full := &g.pages[len(g.pages)-1]
		next.edges, full.edges = full.edges[:0], append([]edge(nil), full.edges...)
	}
	g.pages = append(g.pages, next)
}

// Len is the number of states whose edges have been appended.
func (g *Graph) Len() int { return g.states }

// Bytes is about how much memory the graph holds.
func (g *Graph) Bytes() int64 {
	const perEdge, perState = 8, 6
	return g.count*perEdge + int64(len(g.pages))*pageSize*perState
}

func (g *Graph) edges(state uint32) []edge {
	p, slot := &g.pages[state>>pageShift], state%pageSize
	return p.edges[p.first[slot]:p.first[slot+1]]
}

func (g *Graph) end(state uint32) uint8 { return g.pages[state>>pageShift].ends[state%pageSize] }

func (g *Graph) words(state uint32) []uint64 { return g.Read(nil, int(state), int(state)+1) }

// move is one of a state's edges.
type move struct{ from, index uint32 }

func (g *Graph) to(m move) uint32 { return g.edges(m.from)[m.index].to }

// noState is farther than every state.
const noState = ^uint32(0)

// filter selects edges by their tags.
type filter struct{ mask, want uint32 }

var (
	anyStep  = filter{}
	noCrash  = filter{mask: machine.TagCrash}
	owedStep = filter{mask: machine.TagCrash | machine.TagFair, want: machine.TagFair}
)

func (f filter) admits(e edge) bool { return e.tag&f.mask == f.want }
