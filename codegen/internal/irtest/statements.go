package irtest

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

func (g *generator) body(depth int) (body []*ir.Stmt) {
	for range 1 + g.IntN(4) {
		if depth > 0 && g.IntN(2) == 0 {
			body = append(body, g.compound(depth-1)...)
		} else {
			body = append(body, g.simple())
		}
	}
	if len(g.labels) > 0 && !g.plain && g.IntN(4) == 0 {
		body = append(body, leave(pick(g, g.labels...)))
	}
	return body
}

func leave(label *ir.Label) *ir.Stmt { return &ir.Stmt{Kind: ir.Break, Label: label} }

func word(v *ir.Var) *ir.Expr { return ir.LoadWord(v, 0) }

func (g *generator) store(x *ir.Expr) *ir.Stmt {
	v := pick(g, g.shared, g.locals[0], pick(g, g.locals...), pick(g, g.locals...))
	width := g.width()
	at := g.offset(v, width, 1)
	if g.IntN(4) == 0 {
		x = ir.Binary(pick(g, ir.Add, ir.Or), ir.LoadBits(v, at, width), pick(g, ir.Int(1), x))
	}
	return &ir.Stmt{Kind: ir.Store, Var: v, X: at, Width: width, Y: ir.Binary(ir.And, x, ir.Int(machine.Ones(width)))}
}

func (g *generator) simple() *ir.Stmt {
	kinds := 16
	if g.plain {
		kinds = 11
	}
	changed := ir.Binary(ir.Ne, word(g.locals[0]), word(g.state))
	switch g.IntN(kinds) {
	case 0, 1:
		emitted := pick(g, g.locals[0], g.locals[0], g.locals[4], g.state)
		return &ir.Stmt{Kind: ir.Emit, Var: emitted, X: pick(g, ir.Int(1), changed, g.cond(1))}
	case 2:
		point := g.IntN(points - 3)
		return &ir.Stmt{Kind: ir.Cover, ID: point, X: pick(g, ir.Int(1), g.cond(1)), Y: pick(g, ir.Int(0), g.small(0))}
	case 3:
		return pick(g,
			&ir.Stmt{Kind: ir.Clear, Var: pick(g, g.locals...)},
			&ir.Stmt{Kind: ir.Copy, Var: g.locals[0], Src: g.state},
			&ir.Stmt{Kind: ir.Copy, Var: g.locals[1], Src: g.locals[2]})
	case 4:
		return &ir.Stmt{Kind: ir.If, X: g.cond(1), Body: []*ir.Stmt{{Kind: ir.Violate, ID: g.IntN(sites)}}}
	case 11:
		return &ir.Stmt{Kind: ir.Tag, X: ir.Binary(ir.And, g.expr(2), ir.Int(machine.Ones(32)))}
	case 12:
		id := g.IntN(9)
		value := pick(g, nil, pick(g, g.locals...), g.shared)
		return &ir.Stmt{Kind: ir.Event, Event: machine.EventDetail, ID: id, Var: value}
	case 13:
		if len(g.funcs) > 0 && !g.exploring && len(g.indexes) == 0 {
			return &ir.Stmt{Kind: ir.Call, Func: pick(g, g.funcs...)}
		}
		return &ir.Stmt{Kind: ir.Poll}
	}
	return g.store(g.expr(g.IntN(3)))
}

func (g *generator) compound(depth int) []*ir.Stmt {
	switch n := g.IntN(10); {
	case n == 0:
		guard, use := g.checked(1)
		return []*ir.Stmt{{Kind: ir.If, X: guard, Body: append([]*ir.Stmt{g.store(use)}, g.body(0)...)}}
	case n == 1:
		guard := g.cond(0)
		return []*ir.Stmt{
			{Kind: ir.If, X: guard, Body: g.body(0)},
			{Kind: ir.If, X: ir.Binary(ir.And, guard, g.cond(0)), Body: g.body(0)},
		}
	case n < 6 || g.plain:
		defer func(plain bool) { g.plain = plain }(g.plain)
		g.plain = g.plain || n < 4
		return []*ir.Stmt{{Kind: ir.If, X: g.cond(1), Body: g.body(depth), Else: pick(g, nil, g.body(depth))}}
	case n == 6 && !g.exploring:
		return g.explore(depth)
	}
	label := &ir.Label{Name: g.name()}
	if len(g.labels) > 0 && g.IntN(8) == 0 {
		label = pick(g, g.labels...)
	}
	defer func(labels []*ir.Label, indexes []*ir.Expr) { g.labels, g.indexes = labels, indexes }(g.labels, g.indexes)
	g.labels = append(g.labels, label)
	i := &ir.Var{Name: g.name(), Words: 1}
	switch g.IntN(4) {
	case 0:
		return []*ir.Stmt{{Kind: ir.Block, Label: label, Body: append(g.body(depth), g.body(depth)...)}}
	case 1:
		turn := []*ir.Stmt{
			{Kind: ir.If, X: ir.Binary(ir.Lt, g.small(0), word(i)), Body: []*ir.Stmt{leave(label)}},
			ir.SetWord(i, ir.Binary(ir.Add, word(i), ir.Int(1))),
		}
		return []*ir.Stmt{ir.SetWord(i, ir.Int(0)), {Kind: ir.Loop, Label: label, Body: append(turn, g.body(depth)...)}}
	}
	from := pick(g, ir.Int(0), ir.Int(0), ir.Int(-2), ir.LoadBits(g.state, ir.Int(2), 2))
	to := pick(g, ir.Int(g.IntN(5)), ir.LoadBits(g.state, ir.Int(0), pick(g, 2, 3)))
	g.indexes = append(g.indexes, word(i).Within(arith.Interval{Lo: from.Lo, Hi: max(from.Lo, to.Hi-1)}))
	return []*ir.Stmt{{Kind: ir.For, Label: label, Var: i, X: from, Y: to, Body: g.body(depth)}}
}

func (g *generator) explore(depth int) []*ir.Stmt {
	defer func(labels []*ir.Label) { g.labels, g.exploring = labels, false }(g.labels)
	outcome, level := &ir.Label{Name: g.name()}, g.IntN(2)
	g.labels, g.exploring = []*ir.Label{outcome}, true
	var body []*ir.Stmt
	for range 1 + g.IntN(2) {
		candidate := pick(g, g.locals[1:4]...)
		body = append(body,
			&ir.Stmt{Kind: ir.Resume, ID: level, Var: candidate, Width: 4 * g.IntN(3)},
			&ir.Stmt{Kind: ir.Keep, ID: level, X: word(candidate), Y: ir.Binary(ir.Lt, word(candidate), g.small(0))})
		body = append(body, g.body(depth)...)
	}
	return []*ir.Stmt{{Kind: ir.Explore, ID: level, Body: []*ir.Stmt{{Kind: ir.Block, Label: outcome, Body: body}}}}
}
