package compile

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// group is flows, actions and properties that share state with each other, and with no party outside it.
type group struct {
	// transitions are in source order.
	transitions, properties []*party
}

func (g *group) parties() []*party { return slices.Concat(g.transitions, g.properties) }

// sharesNothing reports whether the group is one flow or action that uses no state at all.
func (g *group) sharesNothing() bool {
	return len(g.transitions) == 1 && len(g.transitions[0].uses) == 0
}

// groupsOf divides a model's parties into groups, in the order of their first transitions.
func groupsOf(model *typecheck.Model, unobserved []*typecheck.Behaviour) []*group {
	var parties []*party
	for _, b := range model.Behaviours {
		if b.Decl.Kind == ast.Flow || b.Decl.Kind == ast.Action {
			parties = append(parties, traceTransition(model, b))
		}
	}
	for _, p := range model.Properties {
		parties = append(parties, traceProperty(model, p)...)
	}
	dropUnaskedMarks(parties)
	dropAmbientFields(parties, unobserved)
	addIdleToFlows(parties)
	return connect(parties)
}

// dropUnaskedMarks leaves out the marks that are only labels, as no party asks about them.
func dropUnaskedMarks(parties []*party) {
	asked := map[string]bool{}
	for _, p := range parties {
		for _, u := range p.uses {
			asked[u.name] = asked[u.name] || u.asks
		}
	}
	for _, p := range parties {
		p.uses = slices.DeleteFunc(p.uses, func(u use) bool { return u.kind == usesMark && !asked[u.name] })
	}
}

// dropAmbientFields leaves out the fields that no run, signal or input can affect, and that every instance may
// therefore follow by itself. They are constants, and `world` fields that only change of their own accord.
func dropAmbientFields(parties []*party, unobserved []*typecheck.Behaviour) {
	affected := map[*typecheck.Field]bool{}
	isAffected := func(field *typecheck.Field) bool { return affected[field] || field.Any && isTracked(field) }
	// An unobserved action passes an influence on if it uses anything but ambient fields and its own bounds.
	carries := func(u use) bool { return u.kind != usesBound && (u.kind != usesField || isAffected(u.field)) }
	for changed := true; changed; {
		before := len(affected)
		for _, p := range parties {
			if p.behaviour == nil {
				continue
			}
			if !slices.Contains(unobserved, p.behaviour) || slices.ContainsFunc(p.uses, carries) {
				for _, field := range p.behaviour.Writes {
					affected[field] = true
				}
			}
		}
		changed = len(affected) > before
	}
	for _, p := range parties {
		p.uses = slices.DeleteFunc(p.uses, func(u use) bool { return u.kind == usesField && !isAffected(u.field) })
	}
}

// addIdleToFlows makes every flow a user of `idle`, if any party reads it.
func addIdleToFlows(parties []*party) {
	var read []use
	for _, p := range parties {
		if i := slices.IndexFunc(p.uses, func(u use) bool { return u.kind == usesIdle }); i >= 0 {
			read = []use{p.uses[i]}
		}
	}
	for _, p := range parties {
		if p.behaviour != nil && p.behaviour.Decl.Kind == ast.Flow {
			p.uses = append(p.uses, read...)
		}
	}
}

// connect finds the connected components of the parties, where using the same thing is an edge. It leaves out those
// with no transition, which nothing executes.
func connect(parties []*party) (groups []*group) {
	users := map[string][]*party{}
	for _, p := range parties {
		for _, u := range p.uses {
			users[u.name] = append(users[u.name], p)
		}
	}
	groupOf := map[*party]*group{}
	var join func(*party, *group)
	join = func(p *party, g *group) {
		if groupOf[p] != nil {
			return
		}
		groupOf[p] = g
		for _, u := range p.uses {
			others := users[u.name]
			delete(users, u.name)
			for _, other := range others {
				join(other, g)
			}
		}
	}
	for _, p := range parties {
		join(p, &group{})
		g := groupOf[p]
		if p.behaviour == nil {
			g.properties = append(g.properties, p)
			continue
		}
		if len(g.transitions) == 0 {
			groups = append(groups, g)
		}
		g.transitions = append(g.transitions, p)
	}
	return groups
}
