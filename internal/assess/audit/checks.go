package audit

import (
	"maps"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// fields is a set of state fields.
type fields map[*typecheck.Field]bool

func (f fields) add(list ...*typecheck.Field) fields {
	for _, field := range list {
		f[field] = true
	}
	return f
}

func (f fields) hasAny(list []*typecheck.Field) bool {
	return slices.ContainsFunc(list, func(field *typecheck.Field) bool { return f[field] })
}

// The kinds of check, beside those of property.
const (
	checkContract = "the contract of"
	checkAssert   = "an assert in"
	checkLaw      = "law"
	checkScenario = "scenario"
)

// check is something in a model that can fail, and the fields that it looks at.
type check struct {
	kind   string
	object typecheck.Object
	sees   fields
}

func (c check) String() string { return c.kind + " " + c.object.Declared().Name }

// checks lists what can fail. An untested property is left out, and so is a scenario that expects nothing.
func (r *review) checks() (checks []check) {
	for _, p := range r.model.Properties {
		untested := func(m Mutated) bool { return m.Name == p.Name && m.BrokenBy == nil }
		if !slices.ContainsFunc(r.Mutation.Properties, untested) {
			checks = append(checks, check{p.Decl.Keyword, p, r.seenBy(p.Effects)})
		}
	}
	for _, b := range r.model.Behaviours {
		checks = append(checks, r.checksIn(b)...)
	}
	for _, s := range r.model.Scenarios {
		if c, expects := r.scenarioCheck(s); expects {
			checks = append(checks, c)
		}
	}
	return checks
}

// checksIn lists a behaviour's contract, its asserts as one check, and its laws.
func (r *review) checksIn(b *typecheck.Behaviour) (checks []check) {
	contract := check{checkContract, b, fields{}}
	asserts := check{checkAssert, b, fields{}}
	for _, cond := range slices.Concat(b.Requires, b.Ensures) {
		r.look(contract.sees, cond, b)
	}
	if b.Idempotent {
		contract.sees.add(b.Writes...)
	}
	if slices.ContainsFunc(b.Decl.Clauses, isContract) {
		checks = append(checks, contract)
	}
	asserted := false
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		if s, ok := n.(*ast.Assert); ok {
			asserted = true
			r.look(asserts.sees, s.Cond, b)
		}
		return true
	})
	if asserted {
		checks = append(checks, asserts)
	}
	for _, law := range b.Laws {
		checks = append(checks, check{checkLaw, law, r.look(fields{}, law.Decl.Cond, b)})
	}
	return checks
}

// scenarioCheck also reports whether the scenario expects anything. What it leaves to a person does not count.
func (r *review) scenarioCheck(s *typecheck.Scenario) (c check, expects bool) {
	c = check{checkScenario, s, fields{}}
	for _, stmt := range s.Decl.Body.Stmts {
		if expect, ok := stmt.(*ast.Expect); ok && expect.Reason == nil {
			expects = true
			r.look(c.sees, expect, nil)
		}
	}
	return c, expects
}

// look adds the fields that a node reads. Within a behaviour, a result or a local stands for all that it reads.
func (r *review) look(into fields, root ast.Node, within *typecheck.Behaviour) fields {
	ast.Inspect(root, func(n ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if !ok {
			return true
		}
		switch object := r.model.Uses[name].(type) {
		case *typecheck.Field:
			into.add(object)
		case *typecheck.Mark:
			maps.Copy(into, r.seenBy(typecheck.Effects{Sees: []*typecheck.Mark{object}}))
		case *typecheck.Func:
			maps.Copy(into, r.seenBy(object.Effects))
		case *typecheck.Property:
			maps.Copy(into, r.seenBy(object.Effects))
		case *typecheck.Behaviour:
			into.add(object.Reads...)
		case *typecheck.Builtin:
			if object.Name == "result" && within != nil {
				into.add(within.Reads...)
			}
		case *typecheck.Local:
			if within != nil && within.Decl.Kind != ast.Block && !slices.Contains(within.Params, object) {
				into.add(within.Reads...)
			}
		}
		return true
	})
	return into
}

// seenBy is the fields that a check reads. To ask whether a mark was made counts as reading what its makers write.
func (r *review) seenBy(effects typecheck.Effects) fields {
	seen := fields{}.add(effects.Reads...)
	for _, b := range r.model.Behaviours {
		makes := slices.ContainsFunc(b.Makes, func(m *typecheck.Mark) bool { return slices.Contains(effects.Sees, m) })
		if makes && (b.Decl.Kind == ast.Block || b.Decl.Kind == ast.Action) {
			seen.add(b.Writes...)
		}
	}
	return seen
}

// hasKind reports whether a type, or any part of it, is of one of some kinds.
func hasKind(t *machine.Type, kinds ...machine.Kind) bool {
	if t == nil {
		return false
	}
	if slices.Contains(kinds, t.Kind) || hasKind(t.Elem, kinds...) {
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f machine.Field) bool { return hasKind(f.Type, kinds...) })
}
