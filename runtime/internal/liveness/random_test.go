package liveness

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// These tests hold small random graphs against the definitions, by trying every set of states.

const randomWorlds = 6000

func randomWorld(seed uint64, kind string) *world {
	r := rand.New(rand.NewPCG(seed, 1))
	size := 1 + r.IntN(7)
	arcs, all := make([][]arc, size), make([]facts, size)
	for s := range size {
		for range r.IntN(3) + int(seed%3) {
			a := arc{to: r.IntN(size), transition: r.IntN(4)}
			for mark := range 3 {
				if r.IntN(4) == 0 {
					a.marks = append(a.marks, mark)
				}
			}
			// As in a real model, a crash is one outcome of several.
			if arcs[s] = append(arcs[s], a); kind == machine.KindGoal && r.IntN(5) == 0 {
				arcs[s] = append(arcs[s], arc{to: r.IntN(size), transition: a.transition, crash: true})
			}
		}
		all[s] = facts{r.IntN(2) == 0, r.IntN(4) == 0, r.IntN(3) == 0, r.IntN(3) > 0, r.IntN(10) == 0}
	}
	d := table(arcs, all)
	d.fair, d.fairMark = []bool{true, true, r.IntN(2) == 0, r.IntN(2) == 0}, []bool{r.IntN(3) > 0, r.IntN(2) == 0, false}
	d.property = machine.Property{Kind: kind, LeadsTo: r.IntN(2) == 0, Within: -1}
	if kind == machine.KindGoal {
		d.property.Within = max(-1, r.IntN(6)-3)
	}
	return d
}

// distances has the steps from a state to each that it reaches.
func (d *world) distances(from int, follow func(arc) bool) map[int]int {
	distance := map[int]int{from: 0}
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		for _, a := range d.arcs(queue[0]) {
			if _, seen := distance[a.to]; !seen && follow(a) {
				distance[a.to] = distance[queue[0]] + 1
				queue = append(queue, a.to)
			}
		}
	}
	return distance
}

func (d *world) first(holds func(state int) bool) int {
	for s := range d.size {
		if holds(s) {
			return s
		}
	}
	return -1
}

func stateOf(findings map[int]witness.Finding, site int) int {
	if finding, ok := findings[site]; ok {
		return finding.State
	}
	return -1
}

// bottom is the set of states that a state reaches, if they all reach it.
func (d *world) bottom(s int, follow func(arc) bool) (members []int) {
	for other := range d.distances(s, follow) {
		if _, back := d.distances(other, follow)[s]; !back {
			return nil
		}
		members = append(members, other)
	}
	return members
}

func TestRestingSetsAgainstTheirDefinition(t *testing.T) {
	for seed := range uint64(randomWorlds) {
		d := randomWorld(seed, machine.KindGoal)
		rests := func(s int, spoils func(facts) bool) bool {
			members := d.bottom(s, d.isFairStep)
			return members != nil && !slices.ContainsFunc(members, func(s int) bool { return d.facts(s).leak || spoils(d.facts(s)) })
		}
		want := []int{
			settledSite: d.first(func(s int) bool { return d.facts(s).unsettled && rests(s, func(facts) bool { return false }) }),
			stuckSite:   d.first(func(s int) bool { return rests(s, func(f facts) bool { return !f.waiting }) }),
		}
		findings := d.check(t)
		for site, state := range want {
			if got := stateOf(findings, site); got != state || got >= 0 && findings[site].Resting != len(d.bottom(got, d.isFairStep)) {
				t.Fatalf("seed %d, site %d: got %+v, want state %d", seed, site, findings[site], state)
			}
		}
	}
}

func TestGoalsAgainstTheirDefinition(t *testing.T) {
	safe := func(a arc) bool { return !a.crash }
	for seed := range uint64(randomWorlds) {
		d := randomWorld(seed, machine.KindGoal)
		needs := func(from int) int {
			least := -1
			for s, steps := range d.distances(from, safe) {
				if d.facts(s).target && (least < 0 || steps < least) {
					least = steps
				}
			}
			return least
		}
		want := d.first(func(s int) bool {
			return (d.facts(s).premise || !d.property.LeadsTo) && (needs(s) < 0 || d.property.Within >= 0 && needs(s) > d.property.Within)
		})
		findings := d.check(t)
		if got := stateOf(findings, -1); got != want {
			t.Fatalf("seed %d: fails at %d, want %d", seed, got, want)
		}
		if want < 0 {
			continue
		}
		trap := findings[-1].Trap
		if trap.Needs != max(0, needs(want)) || trap.Needs == 0 &&
			(len(d.bottom(int(trap.State[0]), safe)) != trap.Size || d.distances(want, safe)[int(trap.State[0])] != trap.Distance) {
			t.Fatalf("seed %d: wrong trap %+v", seed, trap)
		}
	}
}

// isFair judges a path that visits the states, and takes the arcs, again and again.
func (d *world) isFair(states []int, taken []arc) bool {
	for _, s := range states {
		for _, a := range d.arcs(s) {
			if !d.isFairStep(a) {
				continue
			}
			same := func(b arc) bool { return b.transition == a.transition }
			lapses := slices.ContainsFunc(states, func(s int) bool { return !slices.ContainsFunc(d.arcs(s), same) })
			if !lapses && !slices.ContainsFunc(taken, same) {
				return false
			}
			for _, mark := range a.marks {
				if d.fairMark[mark] && !slices.ContainsFunc(taken, func(b arc) bool { return same(b) && slices.Contains(b.marks, mark) }) {
					return false
				}
			}
		}
	}
	return true
}

// canStay reports whether a fair path without the target can stay in a set of states that includes this one.
func (d *world) canStay(state int) bool {
	for set := range 1 << d.size {
		inside := func(a arc) bool { return set>>a.to&1 != 0 && !d.facts(a.to).target }
		var taken []arc
		members := d.bottom(state, inside)
		for _, s := range members {
			taken = append(taken, slices.DeleteFunc(slices.Clone(d.arcs(s)), func(a arc) bool { return !inside(a) })...)
		}
		if members != nil && d.isFair(members, taken) {
			return true
		}
	}
	return false
}

func TestEventuallyAgainstItsDefinition(t *testing.T) {
	cycles, remedies := 0, 0
	for seed := range uint64(randomWorlds) {
		d := randomWorld(seed, machine.KindEventually)
		want := d.first(func(s int) bool {
			if d.facts(s).target || d.property.LeadsTo && !d.facts(s).premise || !d.property.LeadsTo && s > 0 {
				return false
			}
			for other := range d.distances(s, func(a arc) bool { return !d.facts(a.to).target }) {
				if d.canStay(other) {
					return true
				}
			}
			return false
		})
		findings := d.check(t)
		if got := stateOf(findings, -1); got != want {
			t.Fatalf("seed %d: fails at %d, want %d", seed, got, want)
		}
		if want < 0 {
			continue
		}
		lasso := findings[-1].Lasso
		way, _ := d.walk(t, want, lasso.Path)
		states, taken := d.walk(t, way[len(way)-1], lasso.Cycle)
		if end := int(lasso.End[0]); states[0] != end || states[len(states)-1] != end || !d.isFair(states, taken) {
			t.Fatalf("seed %d: %+v is no fair lasso", seed, lasso)
		}
		cycles += min(1, len(taken))
		for _, exit := range lasso.Exits {
			if cured := d.declare(exit); cured != nil {
				if remedies++; cured.isFair(states, taken) {
					t.Fatalf("seed %d: %+v does not rule out %+v", seed, exit, lasso)
				}
			}
		}
	}
	if cycles < randomWorlds/10 || remedies < randomWorlds/10 {
		t.Errorf("only %d cycles and %d remedies were seen", cycles, remedies)
	}
}

func (d *world) walk(t *testing.T, from int, steps []witness.Step) (states []int, taken []arc) {
	t.Helper()
	states = []int{from}
	for _, step := range steps {
		a := d.arcs(from)[step.Outcome]
		if int(step.From[0]) != from || d.facts(a.to).target {
			t.Fatalf("%+v cannot be taken from %d", step, from)
		}
		from, states, taken = a.to, append(states, a.to), append(taken, a)
	}
	return states, taken
}

// declare applies an exit's remedy, unless that needs a new mark.
func (d *world) declare(exit witness.Exit) *world {
	cured := *d
	cured.fair, cured.fairMark = slices.Clone(d.fair), slices.Clone(d.fairMark)
	if exit.FairTransition >= 0 {
		cured.fair[exit.FairTransition] = true
	}
	if exit.NeedsMark && exit.FairMark < 0 {
		return nil
	} else if exit.NeedsMark {
		cured.fairMark[exit.FairMark] = true
	}
	return &cured
}
