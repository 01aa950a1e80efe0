package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// decideGraph works out whether resting states are asked about, and whether finding them needs the edges.
func (l *lowering) decideGraph() {
	has := func(test func(kind string) bool) bool {
		return slices.ContainsFunc(l.schema.Properties, func(p machine.Property) bool { return test(p.Kind) })
	}
	l.judgesRest = has(isSettled) || slices.ContainsFunc(l.transitions, l.mayStick)
	owedCycles := slices.ContainsFunc(l.transitions, func(m *transition) bool { return m.loops || m.owed && !m.off })
	l.schema.Graph = has(isProgress) || l.judgesRest && owedCycles
}

func isSettled(kind string) bool   { return kind == machine.KindSettled }
func isInvariant(kind string) bool { return kind == machine.KindInvariant }

// moves is the code of all steps.
type moves struct {
	starts   []*ir.Func   // for each transition, with the arguments in the registers
	advances [][]*ir.Func // for each transition and position
	// all takes every step. A search has the parameters' loops and their step in one piece, which optimises better.
	all []*ir.Func
}

func (l *lowering) moves() (mv moves) {
	for _, m := range l.transitions {
		if m.unused {
			mv.starts = append(mv.starts, nil)
			mv.advances = append(mv.advances, nil)
			continue
		}
		step := l.capture(func() { l.start(m) })
		start := l.function(m.Name, func() {
			l.loadArgs(m.args, m.params)
			l.splice(step)
		})
		advances := l.advances(m)
		mv.starts = append(mv.starts, start)
		mv.advances = append(mv.advances, advances)
		if l.execution != nil && !slices.Contains(l.execution.Unobserved, m.Behaviour) {
			continue
		}
		if len(l.inputs) == 0 {
			mv.all = append(mv.all, l.function(m.Name, func() {
				l.eachStart(m, func() {
					l.only(searching, func() { l.splice(step) })
					l.only(labelling, func() {
						l.store(l.registerArgs(m.params), l.record(m.params, m.args))
						l.call(start)
					})
				})
			}))
		}
		mv.all = append(mv.all, l.function("runs of "+m.Name, func() { l.advanceAll(m, advances) }))
	}
	if len(l.inputs) > 0 {
		mv.all = append(mv.all, l.function("input", func() { l.takeInput(mv.starts) }))
	}
	return mv
}

func (l *lowering) callAll(funcs []*ir.Func) {
	for _, f := range funcs {
		l.call(f)
	}
}

func (l *lowering) routines() (routines [machine.RoutineCount]*ir.Func) {
	l.stable = l.stableCheck()
	mv := l.moves()
	l.enclosing = noPoint
	invariants := l.checks(isInvariant)
	settled := l.checks(isSettled)
	others := append(l.checks(func(kind string) bool { return !isInvariant(kind) && !isSettled(kind) }), l.expectations())
	rest := func() {
		l.callAll(settled)
		l.eachStuck(l.report)
	}
	// inspect runs body if the invariants hold.
	inspect := func(body func()) {
		l.setRegister(machine.RegFlags, zero)
		l.callAll(invariants)
		l.ifThen(ir.Not(l.hasFlag(machine.TagCut)), func() {
			l.callAll(others)
			body()
		})
	}
	tag := func(x *ir.Expr) { l.emit(&ir.Stmt{Kind: ir.Tag, X: x}) }

	routines[machine.Init] = l.function("init", l.initial)
	routines[machine.Expand] = l.function("expand", func() {
		l.countIn(machine.RegIdle, l.idle())
		inspect(func() {
			l.callAll(mv.all)
			if l.judgesRest && !l.schema.Graph {
				l.ifThen(ir.Not(l.hasFlag(flagOwed|machine.TagLeak)), rest)
			}
		})
		if l.schema.Graph {
			tag(or(l.register(machine.RegFlags), ir.Int(machine.TagEnd)))
		}
	})
	if l.schema.Graph && l.judgesRest {
		routines[machine.Rest] = l.function("rest", func() {
			l.callAll(settled)
			l.eachStuck(func(site machine.CheckSite) { tag(ir.Int(l.site(site))) })
			tag(ir.Int(machine.TagEnd))
		})
	}
	routines[machine.Judge] = l.judge()
	routines[machine.Steps] = l.function("steps", func() { l.callAll(mv.all) })
	routines[machine.Start] = l.function("start", func() {
		l.dispatch(l.register(machine.RegAsk), len(l.transitions), func(i int) { l.call(mv.starts[i]) })
	})
	routines[machine.Advance] = l.function("advance", func() {
		l.dispatch(l.register(machine.RegAsk), len(l.transitions), func(i int) {
			if m := l.transitions[i]; m.runs.Type != nil {
				slot := l.bind(l.register(machine.RegArgs))
				l.ifThen(ir.Binary(ir.Below, slot, l.length(fieldOf(l.state, m.runs))), func() { l.advance(m, mv.advances[i], slot) })
			}
		})
	})
	routines[machine.Inspect] = l.function("inspect", func() { inspect(rest) })
	routines[machine.Sign], routines[machine.Permute] = l.symmetryRoutines()

	search := specialiser{searching, map[*ir.Func]*ir.Func{}}
	label := specialiser{labelling, map[*ir.Func]*ir.Func{}}
	for id, routine := range routines {
		if machine.RoutineID(id) < machine.Steps {
			routines[id] = search.function(routine)
		} else {
			routines[id] = label.function(routine)
		}
	}
	return routines
}

func (l *lowering) initial() {
	l.coverNonValues()
	abandon := &ir.Label{Name: "initial"}
	l.explore(0, abandon, func() {
		l.emit(&ir.Stmt{Kind: ir.Clear, Var: l.next.v})
		l.trapped(trap{site: machine.CheckSite{Property: -1, Cuts: true}}, func() {
			with(&l.view, view{l.next, l.state}, func() {
				for _, field := range l.model.Fields {
					l.at, l.trap.site.Name = field.Decl, field.Name
					if place := fieldOf(l.next, l.fields[field]); field.Any {
						if l.execution == nil || field.Decl.World {
							l.fillAny(place)
						}
					} else if field.Decl.Init != nil {
						l.fill(place, field.InitDepth, l.share(l.expr(field.Decl.Init)))
					}
				}
				l.applyGiven()
			})
			l.emit(&ir.Stmt{Kind: ir.Emit, Var: l.next.v, X: one})
		}, nil)
	})
}

// fill stores x in all the values that lie some maps down.
func (l *lowering) fill(place value, depth int, x value) {
	if depth == 0 {
		l.store(place, l.convert(x, place.t))
		return
	}
	l.eachKey(place.t, func(i *ir.Expr) { l.fill(entry(place, i), depth-1, x) })
}
