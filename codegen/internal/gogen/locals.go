package gogen

import (
	"cmp"

	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// Go keeps an array in memory, so a variable whose words are only ever used one by one becomes a uint64 for each.

// place is what one Go variable stands for: a word of v, or all of v if it is an array. The word is then 0.
type place struct {
	v    *ir.Var
	word int
}

// local is a Go variable.
type local struct {
	name  string
	words int // the length of an array, or 0 for a uint64
	read  bool
	// first is the statement that declares it with :=, or nil if it must be declared at the top of the function.
	first *ir.Stmt
	// block is the Go block in which it is first mentioned.
	block *block
}

// block is a Go block. A variable that is mentioned after its block has ended cannot be declared there.
type block struct{ ended bool }

// listedWords is the widest variable that an Emit or an Event passes as a list of its words.
const listedWords = 8

func (f *function) placeOf(v *ir.Var, offset *ir.Expr) place {
	if f.arrays[v] || offset == nil {
		return place{v: v}
	}
	return place{v, int(offset.Lo / 64)}
}

// findLocals decides which Go variables a body needs, and where each is declared.
func (f *function) findLocals(body []*ir.Stmt) {
	mentions := map[*ir.Var]int{}
	visitLoad := func(load *ir.Expr) {
		mentions[load.Var]++
		if load.X.Op != ir.Const {
			f.arrays[load.Var] = true
		}
	}
	ir.Walk(body, func(s *ir.Stmt) {
		mentions[s.Var]++
		s.X.Loads(visitLoad)
		s.Y.Loads(visitLoad)
		if needsArrays(s) {
			f.arrays[s.Var] = true
			f.arrays[s.Src] = true
		}
	})
	f.scope(body, mentions)
}

// needsArrays reports whether a statement's Var and Src cannot be split into words.
func needsArrays(s *ir.Stmt) bool {
	indexed := s.Kind == ir.Store && s.X.Op != ir.Const
	wide := s.Var != nil && s.Var.Words > listedWords
	return s.Kind == ir.Clear || s.Kind == ir.Copy || indexed || wide
}

// scope records every mention of a place in one Go block, in order.
func (f *function) scope(body []*ir.Stmt, mentions map[*ir.Var]int) {
	here := &block{}
	read := func(p place) { f.mention(p, nil, here).read = true }
	readLoad := func(load *ir.Expr) { read(f.placeOf(load.Var, load.X)) }
	for i, s := range body {
		s.X.Loads(readLoad)
		s.Y.Loads(readLoad)
		if i+1 < len(body) && feeds(s, body[i+1]) && mentions[s.Var] == 2 {
			f.arguments[s.Var] = s.Y
		}
		if source := s.Source(); source != nil {
			for word := range source.Words {
				read(f.placeOf(source, ir.Int(64*word)))
			}
		}
		switch {
		case s.Kind == ir.Store && f.arrays[s.Var]:
			f.mention(place{v: s.Var}, nil, here)
		case s.Kind == ir.Store:
			f.mention(f.placeOf(s.Var, s.X), s, here)
		case s.Kind == ir.For:
			f.mention(place{v: s.Var}, s, here).read = true
		case s.Writes():
			f.mention(place{v: s.Var}, s, here)
		}
		f.scope(s.Body, mentions)
		f.scope(s.Else, mentions)
	}
	here.ended = true
}

// feeds reports whether s stores a one-word local that next, an Emit or an Event, passes on.
func feeds(s, next *ir.Stmt) bool {
	if s.Kind != ir.Store || s.Var.Class != ir.Local || s.Var.Words != 1 {
		return false
	}
	return next.Var == s.Var && (next.Kind == ir.Emit || next.Kind == ir.Event)
}

// mention records a use of a place. The writer is the statement if it overwrites the place, and otherwise nil.
func (f *function) mention(p place, writer *ir.Stmt, here *block) *local {
	if p.v.Class != ir.Local || f.arguments[p.v] != nil {
		return &local{} // It needs no Go variable.
	}
	l := f.places[p]
	if l == nil {
		name := f.names.Fresh(cmp.Or(p.v.Name, "t"), false)
		l = &local{name: name, first: writer, block: here}
		if f.arrays[p.v] {
			l.words = p.v.Words
		}
		f.places[p] = l
		f.order = append(f.order, l)
	}
	if l.block.ended {
		l.first = nil
	}
	return l
}

// declarations declares the variables that no statement of the function can.
func (f *function) declarations() (declarations []jen.Code) {
	for _, l := range f.order {
		if l.first != nil && l.read {
			continue
		}
		l.first = nil
		declaration := jen.Var().Id(l.name)
		if l.words > 0 {
			declaration.Index(jen.Lit(l.words))
		}
		declarations = append(declarations, declaration.Uint64())
		if !l.read {
			declarations = append(declarations, jen.Id("_").Op("=").Id(l.name))
		}
	}
	return declarations
}

// declares reports whether s is where the Go variable of a place is declared.
func (f *function) declares(s *ir.Stmt, p place) bool {
	l := f.places[p]
	return l != nil && l.first == s
}

// assign sets the place that s overwrites, and declares it if s is the first to.
func (f *function) assign(s *ir.Stmt, p place, target, value *jen.Statement) *jen.Statement {
	if f.declares(s, p) {
		return target.Op(":=").Add(value)
	}
	return target.Op("=").Add(value)
}

// variable is the Go variable of v: an array or a pointer to one, unless v has a single word.
func (f *function) variable(v *ir.Var) *jen.Statement {
	switch v.Class {
	case ir.State:
		f.usesState = true
		return jen.Id("state")
	case ir.Shared:
		f.shared = v
		return jen.Id("reg")
	case ir.Local:
		// findLocals has named it.
	}
	return jen.Id(f.places[place{v: v}].name)
}

// array is all of v, which has several words.
func (f *function) array(v *ir.Var) *jen.Statement {
	if v.Class == ir.Local {
		return f.variable(v)
	}
	return jen.Op("*").Add(f.variable(v))
}

func (f *function) slice(v *ir.Var) *jen.Statement {
	return f.variable(v).Index(jen.Empty(), jen.Empty())
}

func (f *function) word(v *ir.Var, index int) *jen.Statement {
	switch {
	case f.arguments[v] != nil:
		return f.value(f.arguments[v]).code
	case v.Class == ir.Local && !f.arrays[v]:
		return jen.Id(f.places[place{v, index}].name)
	case v.Class == ir.State && v.Words == 1:
		return f.variable(v)
	}
	return f.variable(v).Index(jen.Lit(index))
}

// words is v, which may be nil, as the last arguments of a variadic call.
func (f *function) words(v *ir.Var) (words []jen.Code) {
	if v == nil {
		return nil
	}
	if v.Words > listedWords {
		return []jen.Code{f.slice(v).Op("...")}
	}
	for i := range v.Words {
		words = append(words, f.word(v, i))
	}
	return words
}
