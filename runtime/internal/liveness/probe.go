package liveness

import (
	"context"

	"github.com/fgc/fgc/runtime/machine"
)

// Outlook is what a part of a graph says about a property.
type Outlook uint8

// The outlooks.
const (
	Unrefuted Outlook = iota
	// Doubtful says that an eventually waits both in a state with TagSpends and in one with TagUnknown.
	Doubtful
	Refuted
)

// The flags that a state's TagEnd may have for Probe, beside those of Expand.
const (
	TagSpends  = 1 << 3 // a step from here spends an allowance that has been lifted
	TagUnknown = 1 << 4 // the model may go on from here in ways that the graph lacks; it comes with TagCut
)

// Probe judges some properties on a graph in which allowances have been lifted, and which may be partial. Nothing is
// held against a path that meets a state with TagCut. The result is indexed as Schema.Properties is, and means nothing
// if ctx has ended.
func Probe(ctx context.Context, m *machine.Machine, g *Graph, asked []int) []Outlook {
	c := newChecker(ctx, m, g)
	// Crashes without end must not count as unfair to the run that they keep interrupting.
	c.takes = edgeFilter{mask: machine.TagFair, want: machine.TagFair}
	p := c.newPass()
	outlooks := make([]Outlook, len(m.Properties))
	p.try(func() {
		if m.Routines[machine.Rest] != nil {
			for _, found := range p.judgeResting() {
				if site := &m.CheckSites[found.Site]; site.Kind == machine.KindSettled {
					outlooks[site.Property] = Refuted
				}
			}
		}
		for _, index := range asked {
			if needsGraph(&m.Properties[index]) {
				outlooks[index] = p.probeProperty(index)
			}
		}
	})
	return outlooks
}

// probeProperty returns the worst outlook of any instance of a goal or eventually.
func (p *pass) probeProperty(index int) (worst Outlook) {
	params := p.m.Properties[index].Params
	for instance := 0; instance < params.Count && worst != Refuted; instance++ {
		if args, ok := ArgumentsAt(params, instance); ok {
			worst = max(worst, p.probeInstance(index, args))
		}
	}
	return worst
}

func (p *pass) probeInstance(index int, args machine.Value) Outlook {
	property := &p.m.Properties[index]
	p.judgeStates(index, args)
	var tags uint8
	p.visitWaiting(anyStep, func(state uint32) { tags |= p.g.endTag(state) })
	for state := range uint32(len(p.flags)) {
		if p.g.endTag(state)&machine.TagCut != 0 {
			p.flags[state] |= target
		}
	}
	const doubt = TagSpends | TagUnknown
	switch {
	case p.firstFailure(property) != noState:
		return Refuted
	case property.Kind == machine.KindEventually && tags&doubt == doubt:
		return Doubtful
	default:
		return Unrefuted
	}
}
