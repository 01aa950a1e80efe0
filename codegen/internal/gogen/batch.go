package gogen

import (
	"math/bits"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// batch is a batched emit: a stretch of code that emits no more than a known number of words, and makes room for them
// once. Each Emit then writes its state whatever its condition, and adds the condition to a count. That takes no branch.
type batch struct {
	// out and count name the Go variables that hold the room, and the number of its words that are in use.
	out, count string
	// mask is applied to each index, to show Go's compiler that it is in range.
	mask int
}

// emits describes the Emits in some statements.
type emits struct {
	words       int  // the most that they emit together
	conditional bool // whether any has a condition
}

// measureBatch returns how many statements at the start of body could be one batch, and what they emit.
// If none could, the length is 1 and they emit nothing.
func measureBatch(body []*ir.Stmt) (length int, total emits) {
	length = 1
	for i := range body {
		found := batchCheck{inside: map[*ir.Label]bool{}}
		if !found.allows(body[i:i+1], false) || i == 0 && found.words == 0 {
			break
		}
		if found.words > 0 {
			length = i + 1
			total.words += found.words
			total.conditional = total.conditional || found.conditional
		}
	}
	return length, total
}

// batchCheck finds out whether one statement can be part of a batch.
type batchCheck struct {
	emits
	inside map[*ir.Label]bool // the labels within the statement
}

// allows reports whether body runs each Emit at most once, lets nothing else use Out, and is left only by its end.
func (c *batchCheck) allows(body []*ir.Stmt, inLoop bool) bool {
	for _, s := range body {
		if !c.allowsItself(s, inLoop) || !c.allows(s.Body, inLoop || s.IsLoop()) || !c.allows(s.Else, inLoop) {
			return false
		}
	}
	return true
}

func (c *batchCheck) allowsItself(s *ir.Stmt, inLoop bool) bool {
	switch s.Kind {
	case ir.Store, ir.Clear, ir.Copy, ir.If, ir.Resume, ir.Keep, ir.Tag, ir.Cover, ir.Violate, ir.Event:
		return true
	case ir.Block, ir.Loop, ir.For:
		c.inside[s.Label] = true
		return true
	case ir.Break:
		return c.inside[s.Label]
	case ir.Emit:
		c.words += s.Var.Words
		c.conditional = c.conditional || s.X.Op != ir.Const
		return !inLoop && s.Var.Words <= listedWords
	case ir.Call, ir.Poll, ir.Explore, ir.Pause:
		// These run other code, which may use Out.
	}
	return false
}

// batched translates body as one batch that emits at most so many words.
func (f *function) batched(body []*ir.Stmt, words int) []jen.Code {
	b := &batch{
		out:   f.names.Fresh("out", false),
		count: f.names.Fresh("n", false),
		mask:  1<<bits.Len(uint(words)) - 1,
	}
	room := b.mask + listedWords
	used := func() *jen.Statement { return jen.Len(worker("Out")) }
	isFull := jen.Cap(worker("Out")).Op("-").Add(used()).Op("<").Lit(room)
	spare := worker("Out").Index(used(), used().Op("+").Lit(room))
	zero := jen.Uint64().Call(jen.Lit(0))
	code := []jen.Code{
		jen.If(isFull).Block(worker("Grow").Call(jen.Lit(room))),
		jen.List(jen.Id(b.out), jen.Id(b.count)).Op(":=").List(view(room, jen.Uint64(), spare), zero),
	}
	f.batch = b
	code = append(code, f.body(body)...)
	f.batch = nil
	return append(code, worker("Commit").Call(jen.Id(b.count)))
}

// emit translates an Emit, within a batch or outside one.
func (f *function) emit(s *ir.Stmt) *jen.Statement {
	b := f.batch
	if b == nil {
		arguments := append([]jen.Code{worker("Out")}, f.words(s.Var)...)
		return f.provided(s.X, worker("Out").Op("=").Append(arguments...))
	}
	code := jen.Null()
	for i := range s.Var.Words {
		index := jen.Id(b.count).Op("&").Lit(b.mask)
		if i > 0 {
			index.Op("+").Lit(i)
		}
		code.Id(b.out).Index(index).Op("=").Add(f.word(s.Var, i)).Line()
	}
	emitted := ir.Binary(ir.Mul, s.X, ir.Int(s.Var.Words))
	return code.Id(b.count).Op("+=").Add(f.value(emitted).code)
}
