package gogen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

var noteNames = [...]string{
	machine.EventBegin: "EventBegin", machine.EventRun: "EventRun", machine.EventCall: "EventCall",
	machine.EventResult: "EventResult", machine.EventMark: "EventMark", machine.EventFail: "EventFail",
	machine.EventReturned: "EventReturned", machine.EventCaught: "EventCaught", machine.EventCrash: "EventCrash",
	machine.EventLaw: "EventLaw", machine.EventAbort: "EventAbort", machine.EventPark: "EventPark",
	machine.EventCovered: "EventCovered", machine.EventInstance: "EventInstance", machine.EventDetail: "EventDetail",
	machine.EventViolation: "EventViolation", machine.EventEnd: "EventEnd",
}

func (f *function) body(body []*ir.Stmt) (code []jen.Code) {
	for len(body) > 0 {
		length := 1
		words := 0
		conditional := false
		if f.burst == nil {
			length, words, conditional = measureBurst(body)
		}
		if conditional {
			code = append(code, f.writeBurst(body[:length], words)...)
		} else {
			for _, s := range body[:length] {
				code = append(code, f.statement(s))
			}
		}
		body = body[length:]
	}
	return code
}

func (f *function) statement(s *ir.Stmt) *jen.Statement {
	choices := func(method string) *jen.Statement { return worker("Choices").Index(jen.Lit(s.ID)).Dot(method) }
	switch s.Kind {
	case ir.Store:
		return f.store(s)
	case ir.Clear:
		return f.assign(s, place{v: s.Var}, f.array(s.Var), jen.Index(jen.Lit(s.Var.Words)).Uint64().Values())
	case ir.Copy:
		return f.assign(s, place{v: s.Var}, f.array(s.Var), f.array(s.Src))
	case ir.If:
		if cases := f.taggedSwitch(s); cases != nil {
			return cases
		}
		return f.conditional(s)
	case ir.Block:
		return f.label(s).Switch().Block(jen.Default().Block(f.body(s.Body)...))
	case ir.Loop:
		return f.label(s).For().Block(f.body(s.Body)...)
	case ir.For:
		index := ir.LoadBits(s.Var, ir.Int(0), 64).Within(s.X.Hull(s.Y.Interval).Hull(ir.UpTo(1)))
		test := f.truth(&ir.Expr{Op: ir.Lt, X: index, Y: s.Y})
		return f.label(s).For(f.variable(s.Var).Op(":=").Add(f.typed(s.X)), test.code, f.variable(s.Var).Op("++")).Block(f.body(s.Body)...)
	case ir.Break:
		return jen.Break().Id(f.labels[s.Label])
	case ir.Call:
		f.usesState = true
		return worker(f.nameOf(s.Func)).Call(jen.Id("state"))
	case ir.Explore:
		return choices("Reset").Call().Line().
			For(jen.Id("more").Op(":=").True(), jen.Id("more"), jen.Id("more").Op("=").Add(choices("Next").Call())).
			Block(append([]jen.Code{worker("Poll").Call()}, f.body(s.Body)...)...)
	case ir.Resume:
		return f.assign(s, place{v: s.Var}, f.variable(s.Var), choices("Resume").Call())
	case ir.Keep:
		return choices("Keep").Call(f.value(s.X).code, f.truth(s.Y).code)
	case ir.Emit:
		return f.emit(s)
	case ir.Tag:
		tag := f.value(s.X).code
		if s.X.Op != ir.Const {
			tag = jen.Uint32().Call(tag)
		}
		return worker("Tags").Op("=").Append(worker("Tags"), tag)
	case ir.Cover:
		return f.cover(s)
	case ir.Violate:
		site := f.schema.CheckSites[s.ID]
		return worker("Violate").Call(jen.Lit(s.ID)).Add(gofile.Comment(site.Kind + " " + site.Name))
	case ir.Event:
		return worker("Event").Call(append([]jen.Code{jen.Qual(machinePath, noteNames[s.Event]), jen.Lit(s.ID)}, f.words(s.Var)...)...)
	case ir.Poll:
		return worker("Poll").Call()
	}
	panic(fmt.Sprintf("gogen: a program has a statement of kind %d", s.Kind))
}

func (f *function) label(s *ir.Stmt) *jen.Statement {
	if s.Label == nil {
		return jen.Null()
	}
	f.labels[s.Label] = f.names.Fresh(s.Label.Name, false)
	return jen.Id(f.labels[s.Label]).Op(":").Line()
}

func (f *function) conditional(s *ir.Stmt) *jen.Statement {
	code := jen.If(f.truth(s.X).code).Block(f.body(s.Body)...)
	switch {
	case len(s.Else) == 1 && s.Else[0].Kind == ir.If:
		code.Else().Add(f.conditional(s.Else[0]))
	case len(s.Else) > 0:
		code.Else().Block(f.body(s.Else)...)
	}
	return code
}

func (f *function) store(s *ir.Stmt) *jen.Statement {
	if element := f.element(s.Var, s.X, s.Width); element != nil {
		return element.Op("=").Add(f.value(s.Y).code)
	}
	if s.X.Op != ir.Const {
		return jen.Qual(machinePath, "Poke").Call(f.slice(s.Var), f.value(s.X).code, jen.Lit(s.Width), f.value(s.Y).code)
	}
	if f.arguments[s.Var] != nil {
		return jen.Null()
	}
	if y := s.Y; (y.Op == ir.Add || y.Op == ir.Or) && y.X.Op == ir.Load && y.X.Var == s.Var && y.X.X.Is(s.X.Lo) && y.X.Width == 64 {
		if y.Op == ir.Add && y.Y.Is(1) {
			return f.value(y.X).code.Op("++")
		}
		return f.value(y.X).code.Op(operators[y.Op].String() + "=").Add(f.value(y.Y).code)
	}
	p, value := f.placeOf(s.Var, s.X), f.value(s.Y).code
	if l := f.places[p]; l != nil && l.first == s {
		value = f.typed(s.Y)
	}
	return f.assign(s, p, f.word(s.Var, int(s.X.Lo/64)), value)
}

// provided runs code if cond holds.
func (f *function) provided(cond *ir.Expr, code *jen.Statement) *jen.Statement {
	if cond.Op == ir.Const {
		return code
	}
	return jen.If(f.truth(cond).code).Block(code)
}

func (f *function) cover(s *ir.Stmt) *jen.Statement {
	f.usesCover = true
	index := ir.Int(s.ID)
	if s.Y != nil {
		index = ir.Binary(ir.Add, s.Y, index)
	}
	point := jen.Id("cover").Index(f.value(index).code)
	if s.X.Op == ir.Const || index.Op != ir.Const {
		return f.provided(s.X, point.Op("=").Lit(1))
	}
	return point.Op("|=").Uint8().Call(f.value(s.X).code)
}
