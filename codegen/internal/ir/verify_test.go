package ir_test

import (
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

var (
	state  = &ir.Var{Name: "state", Class: ir.State, Words: 2}
	shared = &ir.Var{Name: "reg", Class: ir.Shared, Words: 2}
	local  = &ir.Var{Name: "x", Words: 1}
	wide   = &ir.Var{Name: "wide", Words: 2}
	index  = &ir.Var{Name: "i", Words: 1}
	end    = &ir.Label{Name: "end"}

	zero = ir.Int(0)
	one  = ir.Int(1)
	bit  = ir.LoadBits(state, zero, 1)

	setLocal  = ir.SetWord(local, one)
	readLocal = tag(ir.LoadWord(local, 0))
	leave     = &ir.Stmt{Kind: ir.Break, Label: end}
	resume    = &ir.Stmt{Kind: ir.Resume, Var: local}
	keep      = &ir.Stmt{Kind: ir.Keep, X: zero, Y: zero}
)

type body = []*ir.Stmt

func program(stmts ...*ir.Stmt) *ir.Program {
	p := &ir.Program{Schema: &machine.Schema{
		Words: 2, SharedWords: 2,
		CoveragePoints: make([]machine.CoveragePoint, 2), CheckSites: make([]machine.CheckSite, 2),
	}}
	p.Routines[machine.Expand] = &ir.Func{Name: "f", Body: stmts}
	return p
}

func tag(x *ir.Expr) *ir.Stmt            { return &ir.Stmt{Kind: ir.Tag, X: x} }
func perhaps(stmts ...*ir.Stmt) *ir.Stmt { return &ir.Stmt{Kind: ir.If, X: bit, Body: stmts} }
func block(stmts ...*ir.Stmt) *ir.Stmt   { return &ir.Stmt{Kind: ir.Block, Label: end, Body: stmts} }
func explore(stmts ...*ir.Stmt) *ir.Stmt { return &ir.Stmt{Kind: ir.Explore, Body: stmts} }
func call(stmts ...*ir.Stmt) *ir.Stmt    { return &ir.Stmt{Kind: ir.Call, Func: &ir.Func{Body: stmts}} }

func count(to *ir.Expr, stmts ...*ir.Stmt) *ir.Stmt {
	return &ir.Stmt{Kind: ir.For, Var: index, X: zero, Y: to, Body: stmts}
}

func store(v *ir.Var, offset, width int, x *ir.Expr) *ir.Stmt {
	return &ir.Stmt{Kind: ir.Store, Var: v, X: ir.Int(offset), Width: width, Y: x}
}

func TestVerifyRejects(t *testing.T) {
	recursive := call()
	recursive.Func.Body = body{call(recursive)}
	for _, c := range []struct {
		want string
		body body
	}{
		{"a statement is nil", body{nil}},
		{"unknown kind", body{{Kind: 99}}},
		{"Y is missing", body{{Kind: ir.Store, Var: local, X: zero, Width: 64}}},
		{"Else is set", body{{Kind: ir.Block, Else: body{setLocal}}}},
		{"unknown operation", body{tag(&ir.Expr{Op: 99})}},
		{"wrong number of operands", body{tag(&ir.Expr{Op: ir.Add, X: bit})}},
		{"a load has a variable", body{tag(&ir.Expr{Op: ir.Load, X: zero, Width: 1})}},
		{"empty interval", body{tag(&ir.Expr{Op: ir.Add, X: bit, Y: bit, Interval: arith.Interval{Lo: 1}})}},
		{"const cannot have", body{tag(&ir.Expr{Op: ir.Const, Interval: ir.UpTo(1)})}},
		{"== cannot have", body{tag(&ir.Expr{Op: ir.Eq, X: bit, Y: bit, Interval: ir.UpTo(2)})}},
		{"load cannot have", body{tag(&ir.Expr{Op: ir.Load, Var: state, X: zero, Width: 1, Interval: ir.UpTo(2)})}},
		{"lie outside", body{tag(&ir.Expr{Op: ir.Load, Var: state, X: ir.Int(127), Width: 2})}},
		{"lie outside", body{store(local, -1, 2, one)}},
		{"the width is 65", body{store(wide, 0, 65, one)}},
		{"cannot fit in 2 bits", body{store(local, 0, 2, ir.Int(4))}},
		{"the state is written", body{{Kind: ir.Clear, Var: state}}},
		{"the state has 2 words", body{tag(ir.LoadWord(&ir.Var{Class: ir.State, Words: 1}, 0))}},
		{"2 words are copied to 1", body{{Kind: ir.Copy, Var: local, Src: state}}},
		{"a condition lies in 0..3", body{{Kind: ir.If, X: ir.LoadBits(state, zero, 2)}}},
		{"not a local of one word", body{{Kind: ir.For, Var: wide, X: zero, Y: one}}},
		{"no coverage point 2", body{{Kind: ir.Cover, ID: 2, X: one}}},
		{"past the last coverage point", body{{Kind: ir.Cover, ID: 1, X: one, Y: one}}},
		{"no check site 2", body{{Kind: ir.Violate, ID: 2}}},
		{"no kind of event", body{{Kind: ir.Event, Event: 200}}},
		{"no choice stack 2", body{{Kind: ir.Explore, ID: 2}}},
		{"only the lowering", body{{Kind: ir.Pause}}},
		{"calls itself", body{recursive}},
		{"outside its label", body{block(), leave}},
		{"outside its label", body{block(call(leave))}},
		{"read before", body{readLocal}},
		{"read before", body{perhaps(setLocal), readLocal}},
		{"read before", body{block(perhaps(leave), setLocal), readLocal}},
		{"read before", body{count(bit, setLocal), readLocal}},
		{"read before", body{setLocal, call(readLocal)}},
		{"read before", body{store(wide, 0, 64, one), {Kind: ir.Emit, Var: wide, X: one}}},
		{"the counter of a loop", body{count(one, ir.SetWord(index, one))}},
		{"bounds a loop", body{setLocal, count(ir.LoadWord(local, 0), perhaps(setLocal))}},
		{"bounds a loop", body{count(ir.LoadWord(shared, 0), call(call(store(shared, 0, 1, one))))}},
		{"outside an explore", body{resume}},
		{"no resume", body{explore(keep, resume)}},
		{"no resume", body{explore(perhaps(resume), keep)}},
		{"no resume", body{explore(resume), explore(keep)}},
		{"stack is in use", body{explore(explore())}},
	} {
		if err := ir.Verify(program(c.body...)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestVerifyAccepts(t *testing.T) {
	for name, stmts := range map[string]body{
		"written in both arms":        {{Kind: ir.If, X: bit, Body: body{setLocal}, Else: body{setLocal}}, readLocal},
		"the other arm leaves":        {block(&ir.Stmt{Kind: ir.If, X: bit, Body: body{setLocal}, Else: body{leave}}, readLocal)},
		"written before each break":   {{Kind: ir.Loop, Label: end, Body: body{perhaps(setLocal, leave)}}, readLocal},
		"another word than the bound": {count(ir.LoadWord(shared, 0), store(shared, 64, 64, one))},
		"a choice":                    {explore(resume, perhaps(keep)), readLocal},
	} {
		if err := ir.Verify(program(stmts...)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestVerifyForCompilerRejectsMore(t *testing.T) {
	for want, stmts := range map[string]body{
		"label is not used":   {block(tag(one))},
		"cannot be reached":   {block(leave, tag(one))},
		"only part of a word": {store(shared, 0, 8, one)},
		"spans two words":     {tag(ir.LoadBits(state, ir.Int(63), 2))},
	} {
		p := program(stmts...)
		if err := ir.Verify(p); err != nil {
			t.Errorf("%s: %v", want, err)
		}
		if err := ir.VerifyForCompiler(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
