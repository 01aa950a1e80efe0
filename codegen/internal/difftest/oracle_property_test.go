package difftest

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

type nodeSet = map[*node]bool

// distances searches from some nodes, forwards or backwards, over the steps that pass the test.
func distances(from []*node, backwards bool, follow func(from *node, s *step) bool) map[*node]int {
	distance := map[*node]int{}
	for _, n := range from {
		distance[n] = 0
	}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		visit := func(next, from *node, s *step) {
			if _, seen := distance[next]; !seen && next != nil && follow(from, s) {
				distance[next] = distance[n] + 1
				queue = append(queue, next)
			}
		}
		if backwards {
			for _, a := range n.into {
				visit(a.from, a.from, a.step)
			}
		} else {
			for _, s := range n.steps {
				visit(s.to, n, s)
			}
		}
	}
	return distance
}

// components splits nodes into the sets whose members all reach each other, in quadratic time.
func components(nodes []*node, follow func(*step) bool) (all [][]*node) {
	left := nodeSet{}
	for _, n := range nodes {
		left[n] = true
	}
	for _, n := range slices.Backward(nodes) {
		if !left[n] {
			continue
		}
		ahead := distances([]*node{n}, false, func(_ *node, s *step) bool { return left[s.to] && follow(s) })
		var members []*node
		fromAhead := func(from *node, s *step) bool {
			_, ok := ahead[from]
			return ok && follow(s)
		}
		for member := range distances([]*node{n}, true, fromAhead) {
			members = append(members, member)
			delete(left, member)
		}
		all = append(all, members)
	}
	return all
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func (o *oracle) judgeRest() {
	resting := map[finding][]*node{}
	for _, set := range components(o.nodes, (*step).fair) {
		if every(set, func(n *node) bool {
			return !n.cut && every(n.steps, func(s *step) bool { return !s.fair() || slices.Contains(set, s.to) })
		}) {
			o.judgeRestingSet(set, func(f finding, nodes ...*node) { resting[f] = append(resting[f], nodes...) })
		}
	}
	shape := func(n *node) string {
		return n.describe(func(r *run) string { return r.where + formatValues(r.callArgs) })
	}
	for f, nodes := range resting {
		shapes := map[string]bool{}
		for _, n := range nodes {
			o.show(n, f)
			shapes[shape(n)] = true
		}
		for _, n := range o.nodes {
			if shapes[shape(n)] {
				n.shows[f] = true
				o.findings[f] = [2]int{min(n.depth, o.findings[f][0]), o.findings[f][1]}
			}
		}
	}
}

func (o *oracle) judgeRestingSet(set []*node, found func(finding, ...*node)) {
	for _, flow := range o.Behaviours {
		waits := func(r *run) bool { return r.flow == flow && (!r.block.Patient || len(o.inputs) > 0) }
		if every(set, func(n *node) bool { return slices.ContainsFunc(n.runs, waits) }) {
			found(findingOf(machine.KindStuck, flow.Name), set...)
		}
	}
	for _, p := range o.Properties {
		if p.Decl.Keyword != machine.KindSettled || len(o.inputs) > 0 {
			continue
		}
		for _, args := range instances(p) {
			for _, n := range set {
				if t := o.evaluate(n, p.Decl.Cond, p.Params, args); t == faults {
					found(findingOf(machine.KindFault, p.Name), n)
				} else if t == isFalse {
					found(findingOf(machine.KindSettled, p.Name), n)
				}
			}
		}
	}
}

func (o *oracle) judgeProperty(p *typecheck.Property) {
	kind := p.Decl.Keyword
	if kind == machine.KindInvariant || kind == machine.KindSettled {
		return
	}
	f := findingOf(kind, p.Name)
	for _, args := range instances(p) {
		var premises, targets, others []*node
		for _, n := range o.sound() {
			premise := kind != machine.KindEventually || n.depth == 0
			var target truth
			if p.Decl.Premise == nil {
				target = o.ask(n, p, p.Decl.Cond, args)
			} else if left := o.ask(n, p, p.Decl.Premise, args); left == faults {
				premise = false
			} else {
				premise = left == isTrue
				target = o.evaluate(n, p.Decl.Cond, p.Params, args)
			}
			if premise {
				premises = append(premises, n)
			}
			if target == isTrue {
				targets = append(targets, n)
			} else {
				others = append(others, n)
			}
		}
		if p.Decl.Premise != nil {
			o.findFaultsOnRight(p, args, premises, targets)
		}
		switch {
		case kind == machine.KindStable:
			o.judgeStable(p, args, targets)
		case o.cut:
		case kind == machine.KindReachable && len(targets) == 0:
			o.report(f, noTrace)
		case kind == machine.KindGoal:
			needs := distances(targets, true, func(_ *node, s *step) bool { return s.crash == machine.NoCrash })
			for _, n := range premises {
				if steps, ok := needs[n]; !ok || p.Within >= 0 && steps > p.Within {
					o.show(n, f)
				}
			}
		case kind == machine.KindEventually:
			doomed := o.canAvoidAllBut(others)
			for _, n := range premises {
				if _, ok := doomed[n]; ok {
					o.show(n, f)
				}
			}
		}
	}
}

// findFaultsOnRight asks for the right side of a `leadsto` from each state with the left, until it is true. After a
// cut it asks only in those states themselves.
func (o *oracle) findFaultsOnRight(p *typecheck.Property, args []value, premises, targets []*node) {
	goesOn := func(from *node, s *step) bool {
		counts := p.Decl.Keyword == machine.KindEventually || s.crash == machine.NoCrash
		return !o.cut && counts && !slices.Contains(targets, from)
	}
	for n := range distances(premises, false, goesOn) {
		o.ask(n, p, p.Decl.Cond, args)
	}
}

func (o *oracle) judgeStable(p *typecheck.Property, args []value, holding []*node) {
	f := findingOf(machine.KindStable, p.Name)
	for _, n := range holding {
		for _, s := range n.steps {
			if s.to != nil && o.evaluate(s.to, p.Decl.Cond, p.Params, args) == isFalse {
				s.to.shows[f] = true
				o.report(f, n.depth+1)
			}
		}
	}
}

// canAvoidAllBut finds the nodes from which some fair path keeps to the given ones.
func (o *oracle) canAvoidAllBut(nodes []*node) map[*node]int {
	allowed, ends := nodeSet{}, o.onFairCycles(nodes)
	for _, n := range nodes {
		allowed[n] = true
		if !slices.ContainsFunc(n.steps, (*step).fair) {
			ends = append(ends, n)
		}
	}
	return distances(ends, true, func(from *node, _ *step) bool { return allowed[from] })
}

// constraints names the fairness constraints that a step meets: its actor's weak one, and a strong one for each
// fair mark.
func (o *oracle) constraints(s *step) (names []string) {
	if !s.fair() {
		return nil
	}
	source := s.call
	if source == "" {
		source = s.transition
	}
	for _, mark := range o.Marks {
		if mark.Fair && slices.Contains(s.marks, mark.Name) {
			names = append(names, "mark "+mark.Name+" by "+source)
		}
	}
	return append(names, "step "+s.actor)
}

// onFairCycles keeps the nodes of each component that meets every fairness constraint. From any other it drops the
// nodes that enable an unmet one, and tries again.
func (o *oracle) onFairCycles(nodes []*node) (fair []*node) {
	for _, set := range components(nodes, func(*step) bool { return true }) {
		enabled, met, inside := map[string]nodeSet{}, map[string]bool{}, nodeSet{}
		for _, n := range set {
			inside[n] = true
		}
		for _, n := range set {
			for _, s := range n.steps {
				for _, constraint := range o.constraints(s) {
					if enabled[constraint] == nil {
						enabled[constraint] = nodeSet{}
					}
					enabled[constraint][n] = true
					met[constraint] = met[constraint] || inside[s.to]
				}
			}
		}
		rest := slices.Clone(set)
		for constraint, enabledIn := range enabled {
			if !met[constraint] && (strings.HasPrefix(constraint, "mark ") || len(enabledIn) == len(set)) {
				rest = slices.DeleteFunc(rest, func(n *node) bool { return enabledIn[n] })
			}
		}
		if len(rest) < len(set) {
			rest = o.onFairCycles(rest)
		}
		fair = append(fair, rest...)
	}
	return fair
}
