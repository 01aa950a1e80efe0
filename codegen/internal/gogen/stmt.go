package gogen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/gofile"
	"github.com/fgc/fgc/codegen/internal/ir"
)

// body translates statements, and gathers those that emit under conditions into batches.
func (f *function) body(body []*ir.Stmt) (code []jen.Code) {
	for len(body) > 0 {
		length := 1
		var emitted emits
		if f.batch == nil {
			length, emitted = measureBatch(body)
		}
		if emitted.conditional {
			code = append(code, f.batched(body[:length], emitted.words)...)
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
		// Go can break out of a switch, but not out of a bare block.
		return f.label(s).Switch().Block(jen.Default().Block(f.body(s.Body)...))
	case ir.Loop:
		return f.label(s).For().Block(f.body(s.Body)...)
	case ir.For:
		return f.countedLoop(s)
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
		kind := jen.Qual(machinePath, ir.EventNames[s.Event])
		arguments := append([]jen.Code{kind, jen.Lit(s.ID)}, f.words(s.Var)...)
		return worker("Event").Call(arguments...)
	case ir.Poll:
		return worker("Poll").Call()
	case ir.Pause:
		// The lowering leaves none.
	}
	panic("gogen: cannot translate a " + s.Kind.String())
}

// countedLoop translates a For.
func (f *function) countedLoop(s *ir.Stmt) *jen.Statement {
	// The counter's interval decides whether the test is signed. It must not be a single value, which would fold.
	counts := s.X.Hull(s.Y.Interval).Hull(ir.UpTo(1))
	counter := ir.LoadWord(s.Var, 0).Within(counts)
	test := f.truth(&ir.Expr{Op: ir.Lt, X: counter, Y: s.Y})
	start := f.variable(s.Var).Op(":=").Add(f.typed(s.X))
	advance := f.variable(s.Var).Op("++")
	return f.label(s).For(start, test.code, advance).Block(f.body(s.Body)...)
}

// label declares the Go label of a statement, if it has one.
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
	if s.Width != 64 || s.X.Lo%64 != 0 {
		panic("gogen: a store at a constant offset is not of a whole word")
	}
	if f.arguments[s.Var] != nil {
		return jen.Null() // The next statement has the value written in it.
	}
	if updatesInPlace(s) {
		target := f.value(s.Y.X).code
		if s.Y.Op == ir.Add && s.Y.Y.Is(1) {
			return target.Op("++")
		}
		return target.Op(operators[s.Y.Op].String() + "=").Add(f.value(s.Y.Y).code)
	}
	p := f.placeOf(s.Var, s.X)
	value := f.value(s.Y).code
	if f.declares(s, p) {
		value = f.typed(s.Y)
	}
	return f.assign(s, p, f.word(s.Var, int(s.X.Lo/64)), value)
}

// updatesInPlace reports whether a store of a word can be written with += or |=.
func updatesInPlace(s *ir.Stmt) bool {
	if s.Y.Op != ir.Add && s.Y.Op != ir.Or {
		return false
	}
	old := s.Y.X
	return old.IsWord() && old.Var == s.Var && old.X.Is(s.X.Lo)
}

// provided runs code if cond holds.
func (f *function) provided(cond *ir.Expr, code *jen.Statement) *jen.Statement {
	if cond.Op == ir.Const {
		return code
	}
	return jen.If(f.truth(cond).code).Block(code)
}

// cover translates a Cover, with no branch if it is of a fixed coverage point.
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
