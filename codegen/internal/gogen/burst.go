package gogen

import (
	"math/bits"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// burst is a stretch of code that emits no more than a known number of words. It makes room for them once. Each Emit
// then writes its state whatever its condition, and adds the condition to a count, which takes no branch.
type burst struct {
	out, count string
	mask       int // shows the Go compiler that an index is in range
}

// measureBurst finds the statements at the start of body that could be one burst, the most words that they emit,
// and whether any Emit has a condition.
func measureBurst(body []*ir.Stmt) (length, words int, conditional bool) {
	length = 1
	for i := range body {
		found := survey{inside: map[*ir.Label]bool{}}
		if !found.bounded(body[i:i+1], false) || i == 0 && found.words == 0 {
			break
		}
		if found.words > 0 {
			length = i + 1
			words = words + found.words
			conditional = conditional || found.conditional
		}
	}
	return length, words, conditional
}

type survey struct {
	words       int
	conditional bool
	inside      map[*ir.Label]bool
}

// bounded reports whether body emits each state at most once, lets nothing else use Out, and is left only by its end.
func (v *survey) bounded(body []*ir.Stmt, looping bool) bool {
	for _, s := range body {
		switch s.Kind {
		case ir.Call, ir.Poll, ir.Explore:
			return false
		case ir.Break:
			return v.inside[s.Label]
		case ir.Emit:
			if looping || s.Var.Words > listedWords {
				return false
			}
			v.words = v.words + s.Var.Words
			v.conditional = v.conditional || s.X.Op != ir.Const
		case ir.Block, ir.Loop, ir.For:
			v.inside[s.Label] = true
		}
		if !v.bounded(s.Body, looping || s.Kind == ir.Loop || s.Kind == ir.For) || !v.bounded(s.Else, looping) {
			return false
		}
	}
	return true
}

func (f *function) writeBurst(body []*ir.Stmt, words int) []jen.Code {
	b := &burst{out: f.names.Fresh("out", false), count: f.names.Fresh("n", false), mask: 1<<bits.Len(uint(words)) - 1}
	room := b.mask + listedWords
	used := func() *jen.Statement { return jen.Len(worker("Out")) }
	code := []jen.Code{
		jen.If(jen.Cap(worker("Out")).Op("-").Add(used()).Op("<").Lit(room)).Block(worker("Grow").Call(jen.Lit(room))),
		jen.List(jen.Id(b.out), jen.Id(b.count)).Op(":=").List(view(room, jen.Uint64(), worker("Out").Index(used(), used().Op("+").Lit(room))), jen.Uint64().Call(jen.Lit(0))),
	}
	f.burst = b
	code = append(code, f.body(body)...)
	f.burst = nil
	return append(code, worker("Commit").Call(jen.Id(b.count)))
}

func (f *function) emit(s *ir.Stmt) *jen.Statement {
	b := f.burst
	if b == nil {
		return f.provided(s.X, worker("Out").Op("=").Append(append([]jen.Code{worker("Out")}, f.words(s.Var)...)...))
	}
	code := jen.Null()
	for i := range s.Var.Words {
		index := jen.Id(b.count).Op("&").Lit(b.mask)
		if i > 0 {
			index.Op("+").Lit(i)
		}
		code.Id(b.out).Index(index).Op("=").Add(f.word(s.Var, i)).Line()
	}
	return code.Id(b.count).Op("+=").Add(f.value(ir.Binary(ir.Mul, s.X, ir.Int(s.Var.Words))).code)
}
