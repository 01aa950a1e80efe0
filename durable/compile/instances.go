package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// The check explores one copy of the state, and each instance's history is one of the paths that it explored. To have
// several instances is sound when the properties then hold of all of them together. That is so in two steps.
//
// First, groups use nothing in common, and no property spans two. Each can go to instances of its own.
//
// Second, a group is split by a key if each of its flows and actions uses only the entries at its own key, and each
// property speaks of one key at a time. No step for one key then enables, blocks or changes anything for another. So
// whatever the world does, its part at one key is the history of that key's instance, in which the check showed the
// properties to hold. The default concurrency and the number of crashes are counted in each instance. The world may
// exceed them in total, and no property can see that, as it would take a count across keys.
//
// Two forms are taken as the author's word that the model describes one of many separate things. One is a `key` whose
// id has a single value. The other is a model whose only flow has `limit 1` and no identity.

// plan says which instance each flow and action of a model goes to.
type plan struct {
	*typecheck.Model
	unobserved []*typecheck.Behaviour
	placements map[*typecheck.Behaviour]durable.Placement
	groups     []*group
	splits     []split
	// refusals says why a split that a `key` asks for is not sound.
	refusals diag.List
}

// key is the types of the parameters by which a group is split.
type key []*machine.Type

func (k key) String() string {
	var names []string
	for _, t := range k {
		names = append(names, t.String())
	}
	return strings.Join(names, ", ")
}

func (k key) equal(other key) bool { return slices.EqualFunc(k, other, machine.Identical) }

// split is a group with a key that it might be split by.
type split struct {
	*group
	key key
	// asker is the flow whose `key` clause gives the key. It is nil if the key is only inferred.
	asker *typecheck.Behaviour
}

// planInstances places every flow and action. Those that are not shown to be separable share one instance.
func planInstances(model *typecheck.Model, unobserved []*typecheck.Behaviour) *plan {
	p := &plan{Model: model, unobserved: unobserved, placements: map[*typecheck.Behaviour]durable.Placement{}}
	oneRun := describesOneRun(model) && !slices.ContainsFunc(model.Behaviours, isKeyedFlow)
	p.groups = groupsOf(model, unobserved)
	for _, g := range p.groups {
		if oneRun {
			p.place(g, durable.OwnInstance)
		} else {
			p.placeGroup(g)
		}
	}
	return p
}

// describesOneRun reports whether a model has one flow, which runs once and has no identity.
func describesOneRun(model *typecheck.Model) bool {
	flows := slices.DeleteFunc(slices.Clone(model.Behaviours), func(b *typecheck.Behaviour) bool {
		return b.Decl.Kind != ast.Flow
	})
	if len(flows) != 1 {
		return false
	}
	flow := flows[0]
	runsOnce := flow.Limit != nil && flow.Limit.N == 1 && !flow.Limit.Each
	takesIdentity := slices.ContainsFunc(flow.Params, func(p *typecheck.Local) bool { return holdsIdentity(p.Type) })
	givenIdentity := slices.ContainsFunc(model.Fields, func(f *typecheck.Field) bool {
		return f.Any && isTracked(f) && holdsIdentity(f.Type)
	})
	return runsOnce && !takesIdentity && !givenIdentity
}

func holdsIdentity(t *machine.Type) bool {
	return t != nil && (t.Kind == machine.ID || holdsIdentity(t.Key) || holdsIdentity(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return holdsIdentity(f.Type) }))
}

func (p *plan) placeGroup(g *group) {
	for _, member := range g.transitions {
		if flow := member.behaviour; isKeyedFlow(flow) {
			asked := split{group: g, key: keyOf(flow), asker: flow}
			p.refusals = append(p.refusals, p.objections(asked)...)
			// Even a split that is refused places signals, for the instances that exist.
			p.adopt(asked)
			return
		}
	}
	if g.sharesNothing() && g.transitions[0].behaviour.Decl.Kind == ast.Flow {
		p.place(g, durable.OwnInstance)
		return
	}
	for _, candidate := range p.candidates(g) {
		if len(p.objections(candidate)) == 0 {
			p.adopt(candidate)
			return
		}
	}
	if g.sharesNothing() {
		p.place(g, durable.OwnInstance)
	} else {
		p.place(g, durable.SharedInstance)
	}
}

// isKeyedFlow tells the `key` of a flow from that of a block, which is about idempotency.
func isKeyedFlow(b *typecheck.Behaviour) bool { return b.Decl.Kind == ast.Flow && len(b.Key) > 0 }

func keyOf(flow *typecheck.Behaviour) (k key) {
	for _, param := range flow.Key {
		k = append(k, param.Type)
	}
	return k
}

// candidates lists the splits to try for a group with no `key` clause: by the keys of other flows, and then, if the
// group has any state, by each id that its first member takes.
func (p *plan) candidates(g *group) (splits []split) {
	i := slices.IndexFunc(g.transitions, func(member *party) bool { return !p.isUnobserved(member) })
	if i < 0 {
		return nil
	}
	for _, flow := range p.Behaviours {
		if isKeyedFlow(flow) {
			splits = append(splits, split{group: g, key: keyOf(flow), asker: flow})
		}
	}
	for _, param := range g.transitions[i].behaviour.Params {
		if param.Type.Kind == machine.ID && !g.sharesNothing() {
			splits = append(splits, split{group: g, key: key{param.Type}})
		}
	}
	return splits
}

func (p *plan) isUnobserved(member *party) bool {
	return slices.Contains(p.unobserved, member.behaviour)
}

// place sends all of a group to one kind of instance.
func (p *plan) place(g *group, scope durable.Scope) {
	for _, member := range g.transitions {
		placement := durable.Placement{Scope: scope, Remembered: isRemembered(member)}
		if p.isUnobserved(member) {
			placement.Scope = durable.OwnInstance
		}
		p.placements[member.behaviour] = placement
	}
}

// adopt sends each member of a group to the instance of its key.
func (p *plan) adopt(s split) {
	p.splits = append(p.splits, s)
	p.place(s.group, durable.OwnInstance)
	for _, member := range s.transitions {
		b := member.behaviour
		params := s.paramsOf(b)
		if params == nil {
			continue
		}
		placement := p.placements[b]
		placement.Scope = durable.KeyedInstance
		placement.KeyType = s.key.String()
		for _, param := range params {
			placement.Key = append(placement.Key, slices.Index(b.Params, param))
		}
		p.placements[b] = placement
	}
}

// isRemembered reports whether a transition leaves anything behind once it has ended.
func isRemembered(member *party) bool {
	marks := slices.ContainsFunc(member.uses, func(u use) bool { return u.kind == usesMark && !u.asks })
	return marks || len(member.behaviour.Writes) > 0 || member.behaviour.Limit != nil
}

// paramsOf finds the parameters that hold a transition's key, or returns nil. With no `key` clause, each is the only
// parameter of its type, or else the one that is named as in the asker's key.
func (s split) paramsOf(b *typecheck.Behaviour) (params []*typecheck.Local) {
	if len(b.Key) > 0 {
		if keyOf(b).equal(s.key) {
			return b.Key
		}
		return nil
	}
	for i, part := range s.key {
		fitting := slices.DeleteFunc(slices.Clone(b.Params), func(param *typecheck.Local) bool {
			return !machine.Identical(param.Type, part)
		})
		if len(fitting) > 1 && s.asker != nil {
			name := s.asker.Key[i].Name
			fitting = slices.DeleteFunc(fitting, func(param *typecheck.Local) bool { return param.Name != name })
		}
		if len(fitting) != 1 || slices.Contains(params, fitting[0]) {
			return nil
		}
		params = append(params, fitting[0])
	}
	return params
}

// routing lists the placements in the order of the schema's transitions.
func (p *plan) routing() (routing durable.Routing) {
	for _, b := range p.Behaviours {
		if placement, placed := p.placements[b]; placed {
			routing.Placements = append(routing.Placements, placement)
		}
		if isKeyedFlow(b) {
			routing.MainKey = cmp.Or(routing.MainKey, keyOf(b).String())
		}
	}
	if len(p.splits) > 0 {
		routing.MainKey = cmp.Or(routing.MainKey, p.splits[0].key.String())
	}
	return routing
}

// describe says, in a sentence each, which state is kept for each key, for each run, and once for all.
func (p *plan) describe() (sentences []string) {
	var owners []string
	copies := map[string][]string{}
	for _, g := range p.groups {
		owner := p.ownerOf(g)
		if owner != "" && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
		copies[owner] = append(copies[owner], g.state()...)
	}
	for _, owner := range owners {
		if len(copies[owner]) > 0 {
			sentences = append(sentences, owner+" "+strings.Join(copies[owner], ", "))
		}
	}
	return sentences
}

// ownerOf opens the sentence about a group's state. It is empty for a group that is never executed.
func (p *plan) ownerOf(g *group) string {
	i := slices.IndexFunc(g.transitions, func(member *party) bool { return !p.isUnobserved(member) })
	if i < 0 {
		return ""
	}
	placement := p.placements[g.transitions[i].behaviour]
	switch placement.Scope {
	case durable.KeyedInstance:
		return "each " + placement.KeyType + " gets its own copy of"
	case durable.OwnInstance:
		return "each run gets its own copy of"
	case durable.SharedInstance:
		return "all runs share one copy of"
	}
	panic("compile: unknown scope " + placement.Scope)
}

// state names the fields that a group uses, and then the marks and bounds that the text does not tie to a key.
func (g *group) state() []string {
	var fields, others []string
	for _, member := range g.parties() {
		for _, u := range member.uses {
			if u.kind == usesField {
				fields = append(fields, u.name)
			} else if !u.each && u.kind != usesIdentity {
				others = append(others, u.name)
			}
		}
	}
	slices.Sort(fields)
	slices.Sort(others)
	return slices.Compact(append(fields, others...))
}
