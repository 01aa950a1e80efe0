package liveness

import (
	"context"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/witness"
)

// world is a machine given as a table. A state is its own number.
type world struct {
	size     int
	arcs     func(state int) []arc
	facts    func(state int) facts
	fair     []bool // by transition
	fairMark []bool
	property machine.Property
}

type arc struct {
	to, transition int
	marks          []int
	crash          bool
}

type facts struct{ premise, target, unsettled, waiting, leak bool }

const (
	settledSite = iota
	stuckSite
)

// unkeyedMover has a key that "did not fit".
const unkeyedTransition = 0

func (d *world) isFairStep(a arc) bool { return d.fair[a.transition] && !a.crash }

func (d *world) machine() *machine.Machine {
	none := machine.RecordOf("")
	d.property.Params = none
	m := &machine.Machine{
		Schema: &machine.Schema{
			Words: 1, SharedWords: machine.RegArgs, CheckSites: make([]machine.CheckSite, 2), Properties: []machine.Property{d.property},
		},
		Registers: make([]uint64, machine.RegArgs),
	}
	for _, fair := range d.fair {
		m.Transitions = append(m.Transitions, machine.Transition{Params: none, Fair: fair})
	}
	for _, fair := range d.fairMark {
		m.Marks = append(m.Marks, machine.Mark{Fair: fair})
	}
	each := func(visit func(w *machine.Worker, state int)) machine.Routine {
		return func(w *machine.Worker, states []uint64) {
			for _, s := range states {
				visit(w, int(s))
			}
		}
	}
	m.Routines[machine.Judge] = each(func(w *machine.Worker, s int) {
		f := d.facts(s)
		w.Tags = append(w.Tags, uint32(machine.Bit(f.premise || !d.property.LeadsTo)*premise|machine.Bit(f.target)*target))
	})
	m.Routines[machine.Rest] = each(func(w *machine.Worker, s int) {
		if d.facts(s).unsettled {
			w.Violate(settledSite)
		}
		if d.facts(s).waiting {
			w.Tags = append(w.Tags, stuckSite)
		}
		w.Tags = append(w.Tags, machine.TagEnd)
	})
	m.Routines[machine.Steps] = each(func(w *machine.Worker, s int) {
		for _, a := range d.arcs(s) {
			w.Event(machine.EventBegin, a.transition)
			for _, mark := range a.marks {
				w.Event(machine.EventMark, mark)
			}
			w.Event(machine.EventEnd, 0, uint64(a.to))
		}
	})
	return m
}

func (d *world) graph() *Graph {
	g := &Graph{Initial: 1, Read: func(buffer []uint64, from, to int) []uint64 {
		for s := from; s < to; s++ {
			buffer = append(buffer, uint64(s))
		}
		return buffer
	}}
	var targets, tags []uint32
	for s := range d.size {
		for _, a := range d.arcs(s) {
			tag := machine.Bit(a.crash) * machine.TagCrash
			if d.fair[a.transition] {
				tag |= machine.TagFair | uint64(a.transition-unkeyedTransition)
			}
			targets, tags = append(targets, uint32(a.to)), append(tags, uint32(tag))
		}
		tags = append(tags, uint32(machine.TagEnd|machine.Bit(d.facts(s).leak)*machine.TagLeak))
		if s%1000 == 999 || s == d.size-1 {
			g.Append(targets, tags)
			targets, tags = targets[:0], tags[:0]
		}
	}
	return g
}

// check returns the findings by site, and the property's under -1.
func (d *world) check(t *testing.T) map[int]witness.Finding {
	t.Helper()
	result, err := Check(context.Background(), d.machine(), d.graph(), 2)
	if err != nil || len(result.NotJudged) > 0 {
		t.Fatalf("not judged: %v, %v", result.NotJudged, err)
	}
	findings := map[int]witness.Finding{}
	for _, finding := range result.Findings {
		findings[finding.Site] = finding
	}
	return findings
}

func table(arcs [][]arc, all []facts) *world {
	return &world{
		size: len(arcs), arcs: func(s int) []arc { return arcs[s] }, facts: func(s int) facts { return all[s] },
	}
}
