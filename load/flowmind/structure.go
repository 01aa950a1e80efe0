package flowmind

import "slices"

// This file turns a graph of jumps into nested statements.
//
// A vertex with one way in is written in place. A jump that ends an arm of a branch, or an error handler, is dropped
// where the same target can follow that whole statement instead; the dropped jumps then count as one way in, which
// often lets the target be written in place after all. The jumps that remain, which are loops and tangles, go through
// one `match` in a `while`. Nothing is copied, so the text grows as the graph does.

// maxNesting is how deep statements go before a jump is clearer.
const maxNesting = 8

// route is statements in order. It ends in a jump or a branch, unless it falls through to what follows its parent.
type route []statement

// statement runs a vertex or, if jump is set, goes to it. A jump to nil ends the run.
type statement struct {
	vertex *vertex
	jump   bool
	arms   []route // of a branch, its cases and then its default; of a node, its error handler if it has one

}

// section is the code that jumps to its label come to.
type section struct {
	label *vertex
	body  route
}

type structurer struct{ waysIn map[*vertex]int }

// structure returns the sections, the entry's first, and whether there is any jump to one.
func structure(g *graph) (sections []section, jumps bool) {
	s := structurer{map[*vertex]int{}}
	for v, predecessors := range g.predecessors() {
		s.waysIn[v] = len(predecessors)
	}
	reach(g.entry, func(label *vertex) []*vertex {
		body := s.from(label, 0)
		sections = append(sections, section{label, body})
		targets := body.targets(nil)
		jumps = jumps || len(targets) > 0
		return targets
	})
	return sections, jumps
}

func (s structurer) inPlace(v *vertex) bool { return v != nil && s.waysIn[v] == 1 }

func (s structurer) arm(v *vertex, depth int) route {
	if !s.inPlace(v) || depth > maxNesting {
		return route{{vertex: v, jump: true}}
	}
	return s.from(v, depth)
}

// from writes v in place, and all that can follow it.
func (s structurer) from(v *vertex, depth int) (r route) {
	for {
		here, next := statement{vertex: v}, v.next
		if len(v.cases) > 0 {
			for _, target := range v.successors() {
				here.arms = append(here.arms, s.arm(target, depth+1))
			}
			var joined bool
			next, joined = commonTarget(here.arms)
			if !joined {
				return append(r, here)
			}
			s.waysIn[next] -= dropJumps(here.arms, next) - 1
		} else if v.onError != nil {
			here.arms = []route{s.arm(v.onError, depth+1)}
			s.waysIn[next] -= dropJumps(here.arms, next)
		}
		r = append(r, here)
		v = next
		if !s.inPlace(v) {
			return append(r, statement{vertex: v, jump: true})
		}
	}
}

// endings calls visit with each route, among arms or in a branch that ends one, whose last statement is a jump.
func endings(arms []route, visit func(r *route, target *vertex)) {
	for i, arm := range arms {
		if last := arm[len(arm)-1]; last.jump {
			visit(&arms[i], last.vertex)
		} else {
			endings(last.arms, visit)
		}
	}
}

// commonTarget is where most arms go in the end, if at least two do. The end of the run is the last resort.
func commonTarget(arms []route) (best *vertex, found bool) {
	counts, most := map[*vertex]int{}, 1
	endings(arms, func(_ *route, target *vertex) {
		counts[target]++
		if target != nil && counts[target] > most {
			best, most = target, counts[target]
		}
	})
	return best, counts[best] > 1
}

func dropJumps(arms []route, to *vertex) (dropped int) {
	endings(arms, func(r *route, target *vertex) {
		if target == to {
			*r, dropped = slices.Clip((*r)[:len(*r)-1]), dropped+1
		}
	})
	return dropped
}

// targets appends where the route's jumps go, the end of the run aside.
func (r route) targets(targets []*vertex) []*vertex {
	for _, s := range r {
		if s.jump && s.vertex != nil {
			targets = append(targets, s.vertex)
		}
		for _, arm := range s.arms {
			targets = arm.targets(targets)
		}
	}
	return targets
}

// leaves reports whether no path falls through the route.
func (r route) leaves() bool {
	if len(r) == 0 {
		return false
	}
	last := r[len(r)-1]
	return last.jump || len(last.vertex.cases) > 0 && !slices.ContainsFunc(last.arms, func(arm route) bool { return !arm.leaves() })
}
