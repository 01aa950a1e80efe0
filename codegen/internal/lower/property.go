package lower

import (
	"fmt"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

func isProgress(kind string) bool { return kind == machine.KindGoal || kind == machine.KindEventually }

// properties are those that this machine judges, in the order of the schema's. With inputs, or in
// execution, only invariants are.
func (l *lowering) properties() (judged []*typecheck.Property) {
	for _, p := range l.model.Properties {
		if len(l.inputs) == 0 && l.execution == nil || p.Decl.Keyword == machine.KindInvariant {
			judged = append(judged, p)
		}
	}
	return judged
}

// instances runs body for every instance of a property. One that raises does not stop the others, so that what a
// state raises does not depend on the order of identities.
func (l *lowering) instances(index int, p *typecheck.Property, silent bool, body func(args []value)) {
	t := trap{site: machine.CheckSite{Name: p.Name, Property: index, Cuts: p.Decl.Keyword == machine.KindInvariant}, silent: silent}
	args := l.paramVariables(p.Params)
	guarded := func(k int, rest func()) {
		l.noteRecord(machine.EventInstance, index, l.schema.Properties[index].Params, args[:k])
		l.trapped(t, rest, func() {
			if t.site.Cuts {
				l.setFlag(machine.TagCut, one)
			}
		})
	}
	l.at, l.owner = p.Ident, p.Name
	with(&l.judging, !silent, func() {
		l.enumerate(p.Params, args, guarded, func() { guarded(len(args), func() { body(args) }) })
	})
}

// checks lowers what is asked of one state, for each property of the given kinds.
func (l *lowering) checks(wanted func(kind string) bool) (funcs []*ir.Func) {
	for index, p := range l.properties() {
		if kind := p.Decl.Keyword; wanted(kind) {
			funcs = append(funcs, l.function(p.Name, func() {
				l.instances(index, p, false, func(args []value) { l.check(index, p, args) })
			}))
		}
	}
	return funcs
}

func (l *lowering) check(index int, p *typecheck.Property, args []value) {
	described := l.schema.Properties[index]
	if p.Decl.Premise != nil {
		l.premise(p.Decl.Premise, "leadsto")
	}
	// The other kinds are judged elsewhere, and evaluated here for their faults.
	switch holds := l.truth(p.Decl.Cond); described.Kind {
	case machine.KindInvariant, machine.KindSettled:
		l.ifThen(ir.Not(holds), func() { l.raise(described.Kind, fmt.Sprintf("`%s` is false", excerpt(p.Decl.Cond)), nil) })
	case machine.KindReachable:
		l.only(searching, func() {
			l.emit(&ir.Stmt{Kind: ir.Cover, ID: described.Point, X: holds, Y: l.indexOf(l.record(described.Params, args))})
		})
	}
}

// coverNonValues meets the instances of each `reachable` whose index is no value's.
func (l *lowering) coverNonValues() {
	for _, p := range l.schema.Properties {
		if p.Kind == machine.KindReachable && !p.Params.Keyable {
			l.each(ir.Int(p.Params.Count), func(i *ir.Expr) {
				l.emit(&ir.Stmt{Kind: ir.Cover, ID: p.Point, X: ir.Not(l.isValue(p.Params, i)), Y: i})
			})
		}
	}
}

// stableCheck compares the state with the successor in the registers. It is nil if no property is `stable`.
func (l *lowering) stableCheck() *ir.Func {
	f := l.function("stable", func() {
		for index, p := range l.properties() {
			if p.Decl.Keyword != machine.KindStable {
				continue
			}
			l.instances(index, p, true, func([]value) {
				l.ifThen(l.truth(p.Decl.Cond), func() {
					var still *ir.Expr
					with(&l.view, view{l.successor, l.successor}, func() { still = l.truth(p.Decl.Cond) })
					l.ifThen(ir.Not(still), func() {
						l.report(machine.CheckSite{
							Kind: machine.KindStable, Name: p.Name, Pos: l.pos(p.Ident), Property: index, Step: true,
							Message: fmt.Sprintf("`%s` was true, and this step makes it false", excerpt(p.Decl.Cond)),
						})
					})
				})
			})
		}
	})
	if len(f.Body) == 0 {
		return nil
	}
	return f
}

// judge is the routine Judge. An instance that faults has neither side, and one that does not exist is met.
func (l *lowering) judge() *ir.Func {
	properties, needed := l.properties(), false
	f := l.function("judge", func() {
		tag := newWord("tag")
		l.setWord(tag, zero)
		l.dispatch(l.register(machine.RegAsk), len(properties), func(index int) {
			p := properties[index]
			params := l.schema.Properties[index].Params
			if !isProgress(p.Decl.Keyword) {
				return
			}
			needed = true
			args := l.paramVariables(p.Params)
			l.define(p.Params, args)
			l.loadArgs(args, params)
			l.trapped(trap{silent: true}, func() {
				l.setWord(tag, ir.Int(machine.TagTarget))
				if !params.Keyable {
					l.leaveIf(ir.Not(l.isValue(params, l.code(l.registerArgs(params)))), l.trap.exit)
				}
				premise := one
				l.setWord(tag, ir.Bool(p.Decl.Premise == nil))
				if p.Decl.Premise != nil {
					premise = l.bind(l.truth(p.Decl.Premise))
				}
				l.setWord(tag, or(times(premise, machine.TagPremise), times(l.truth(p.Decl.Cond), machine.TagTarget)))
			}, nil)
		})
		l.emit(&ir.Stmt{Kind: ir.Tag, X: word(tag).Within(upTo(machine.TagPremise | machine.TagTarget))})
	})
	if !needed {
		return nil
	}
	return f
}
