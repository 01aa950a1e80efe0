package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// describe fills in what the schema says of the declarations, and makes the transitions.
func (c *context) describe() {
	s := c.schema
	for _, name := range c.model.TypeNames {
		s.Types = append(s.Types, machine.Field{Name: name.Name, Type: name.Type})
	}
	for _, mark := range c.model.Marks {
		s.Marks = append(s.Marks, machine.Mark{Name: mark.Name, Fair: mark.Fair})
	}
	index := map[*typecheck.Field]int{}
	for i, field := range c.model.Fields {
		index[field] = i
	}
	indexes := func(fields []*typecheck.Field) (found []int) {
		for _, field := range fields {
			found = append(found, index[field])
		}
		slices.Sort(found)
		return found
	}
	for _, b := range c.model.Behaviours {
		switch b.Decl.Kind {
		case ast.Block:
			c.at(b.Ident).describeBlock(b, indexes(b.Reads), indexes(b.Writes))
		case ast.Flow, ast.Action:
			c.at(b.Ident).describeTransition(b, indexes(b.Reads), indexes(b.Writes))
		case ast.Proc:
			// A proc is inlined, and leaves no trace in the schema.
		}
	}
	for _, p := range c.properties() {
		c.at(p.Ident).describeProperty(p, indexes(p.Reads))
	}
	c.describeBounds()
	c.describeAssumptions()
}

// recordOfParams is a record with a field for each parameter.
func recordOfParams(params []*typecheck.Local) *machine.Type {
	fields := make([]machine.Field, len(params))
	for i, param := range params {
		fields[i] = machine.Field{Name: param.Name, Type: param.Type}
	}
	return machine.RecordOf("", fields...)
}

// paramsType is the record of a declaration's parameters, for which it leaves room in the registers.
func (c *context) paramsType(params []*typecheck.Local) *machine.Type {
	t := recordOfParams(params)
	c.b.CheckWidth(t)
	c.layout.reserveArgs(t)
	return t
}

// describeBlock adds a block and its laws to the schema.
func (c *context) describeBlock(b *typecheck.Behaviour, reads, writes []int) {
	s := c.schema
	c.blocks[b] = len(s.Blocks)
	for _, law := range b.Laws {
		c.laws[law] = len(s.Laws)
		s.Laws = append(s.Laws, machine.Law{
			Name: law.Name, Pos: c.pos(law.Ident), Block: len(s.Blocks), Before: law.Decl.Before,
		})
	}
	s.Blocks = append(s.Blocks, machine.Block{
		Name: b.Name, Pos: c.pos(b.Ident), Params: c.paramsType(b.Params), Result: b.Result,
		Extern: b.Decl.Extern, Patient: b.Patient, Guard: guardText(b), Reads: reads, Writes: writes,
	})
}

// describeTransition makes the transition for a flow or an action, and adds it to the schema.
func (c *context) describeTransition(b *typecheck.Behaviour, reads, writes []int) {
	tr := &transition{
		Behaviour: b,
		index:     len(c.transitions),
		isFlow:    b.Decl.Kind == ast.Flow,
		fair:      b.Decl.Fair && !c.scripted(),
		params:    c.paramsType(b.Params),
	}
	tr.args = c.paramVariables(b.Params)
	tr.counted = countedType(tr.params)
	isInput := slices.ContainsFunc(c.inputs, func(input *ast.Call) bool { return c.facts.Callee(input) == b })
	tr.unused = c.scripted() && !isInput
	noQuota := b.Limit != nil && b.Limit.N == 0 || tr.isFlow && c.concurrency(b).N == 0
	tr.off = tr.unused || c.facts.SwitchedOff(b.When...) || noQuota
	described := machine.Transition{
		Name: b.Name, Pos: c.pos(b.Ident), Params: tr.params,
		Flow: tr.isFlow, Fair: tr.fair, Runs: -1, Reads: reads, Writes: writes,
	}
	if tr.isFlow {
		for _, policy := range []machine.CrashPolicy{machine.Drop, machine.Restart, machine.Resume} {
			if b.OnCrash == "" || b.OnCrash == policy.String() {
				tr.policies = append(tr.policies, policy)
			}
		}
		described.Concurrency = int(c.concurrency(b).N)
		described.Each = c.concurrency(b).Each
		described.OnCrash = tr.policies
		for _, param := range b.Key {
			described.Key = append(described.Key, slices.Index(b.Params, param))
		}
	}
	c.transitions = append(c.transitions, tr)
	c.schema.Transitions = append(c.schema.Transitions, described)
}

// describeProperty adds a property of the model to the schema.
func (c *context) describeProperty(p *typecheck.Property, reads []int) {
	span := p.Decl.Cond.Where()
	if p.Decl.Premise != nil {
		span = p.Decl.Premise.Where().Through(span)
	}
	if p.Decl.Within != nil {
		span = span.Through(p.Decl.Within.Where())
	}
	kind := p.Decl.Keyword
	described := machine.Property{
		Kind: kind, Name: p.Name, Text: oneLine(span.Source()), Pos: c.pos(p.Ident),
		Params: c.paramsType(p.Params), LeadsTo: p.Decl.Premise != nil, Within: p.Within, Reads: reads,
	}
	count := described.Params.Count
	if (kind == machine.KindReachable || isProgress(kind)) && count > MaxInstances {
		refuse(p.Ident, "%s has %s combinations of parameters, and the limit for a %s is %d",
			p.Name, pack.Amount(count), kind, MaxInstances)
	}
	if obstacle := c.symmetryObstacle(described); obstacle != "" {
		c.group.Disable(obstacle)
	}
	c.addProperty(described)
}

// symmetryObstacle says why a property cannot be judged on states that stand for all their renamings.
// It is empty only for the properties that are known to allow that.
func (l *lowering) symmetryObstacle(p machine.Property) string {
	name := p.Kind + " " + p.Name
	switch {
	case isInvariant(p.Kind), isSettled(p.Kind), isStable(p.Kind):
		// Every instance is asked in every state.
		return ""
	case p.Kind == machine.KindGoal && len(p.Params.Fields) == 0:
		return ""
	case p.Kind == machine.KindReachable && !l.group.Renames(p.Params):
		return ""
	case p.Kind == machine.KindEventually:
		return name + " follows single runs"
	default:
		return name + " is judged for each argument"
	}
}

// addProperty adds a property to the schema and returns its index.
// One that some state must meet gets a coverage point for each instance.
func (c *context) addProperty(p machine.Property) int {
	if p.Kind == machine.KindReachable || p.Kind == machine.KindExpect {
		c.b.Spend(p.Params.Count)
		p.Point = c.coverage.reserve(p.Params.Count)
	}
	c.schema.Properties = append(c.schema.Properties, p)
	return len(c.schema.Properties) - 1
}
