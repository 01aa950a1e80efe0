package gogen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fgc/fgc/codegen/internal/ir"
)

// Go keeps an array in memory, so a variable whose words are only ever used one by one becomes a uint64 for each.

// place is what one Go variable stands for: a word of v, or with word 0 all of it.
type place struct {
	v    *ir.Var
	word int
}

type local struct {
	name  string
	words int // of an array, or 0
	read  bool
	// first is the statement that declares it, in the body that open speaks of, or nil if the function must.
	first *ir.Stmt
	open  *bool
}

// listedWords is the widest variable that is emitted or noted as a list of its words.
const listedWords = 8

func (f *function) placeOf(v *ir.Var, offset *ir.Expr) place {
	if f.arrays[v] || offset == nil {
		return place{v: v}
	}
	return place{v, int(offset.Lo / 64)}
}

// loads visits each Load in e, which may be nil.
func loads(e *ir.Expr, visit func(*ir.Expr)) {
	if e == nil {
		return
	}
	if e.Op == ir.Load {
		visit(e)
	}
	loads(e.X, visit)
	loads(e.Y, visit)
	loads(e.Z, visit)
}

func (f *function) findLocals(body []*ir.Stmt) {
	mentions := map[*ir.Var]int{}
	indexed := func(load *ir.Expr) {
		f.arrays[load.Var] = f.arrays[load.Var] || load.X.Op != ir.Const
		mentions[load.Var]++
	}
	ir.Walk(body, func(s *ir.Stmt) {
		mentions[s.Var]++
		loads(s.X, indexed)
		loads(s.Y, indexed)
		if s.Kind == ir.Clear || s.Kind == ir.Copy || s.Kind == ir.Store && s.X.Op != ir.Const || s.Var != nil && s.Var.Words > listedWords {
			f.arrays[s.Var], f.arrays[s.Src] = true, true
		}
	})
	f.scope(body, mentions)
}

func (f *function) scope(body []*ir.Stmt, mentions map[*ir.Var]int) {
	open := new(true)
	read := func(load *ir.Expr) { f.mention(f.placeOf(load.Var, load.X), nil, open).read = true }
	for i, s := range body {
		loads(s.X, read)
		loads(s.Y, read)
		if next := body[min(i+1, len(body)-1)]; s.Kind == ir.Store && (next.Kind == ir.Emit || next.Kind == ir.Event) &&
			next.Var == s.Var && s.Var.Class == ir.Local && s.Var.Words == 1 && mentions[s.Var] == 2 {
			f.arguments[s.Var] = s.Y
		}
		switch s.Kind {
		case ir.Emit, ir.Event, ir.Copy:
			s.Reads(func(v *ir.Var) {
				for i := 0; (v == s.Src || v == s.Var) && i < v.Words; i++ {
					f.mention(f.placeOf(v, ir.Int(64*i)), nil, open).read = true
				}
			})
		}
		switch {
		case s.Kind == ir.Store && f.arrays[s.Var]:
			f.mention(place{v: s.Var}, nil, open)
		case s.Kind == ir.Store:
			f.mention(f.placeOf(s.Var, s.X), s, open)
		case s.Kind == ir.Clear, s.Kind == ir.Copy, s.Kind == ir.Resume:
			f.mention(place{v: s.Var}, s, open)
		case s.Kind == ir.For:
			f.mention(place{v: s.Var}, s, open).read = true
		}
		f.scope(s.Body, mentions)
		f.scope(s.Else, mentions)
	}
	*open = false
}

// mention records a use of a place, by a statement that overwrites it or by nil.
func (f *function) mention(p place, writer *ir.Stmt, open *bool) *local {
	if p.v.Class != ir.Local || f.arguments[p.v] != nil {
		return &local{}
	}
	l := f.places[p]
	if l == nil {
		hint := p.v.Name
		if hint == "" {
			hint = "t"
		}
		l = &local{name: f.names.Fresh(hint, false), first: writer, open: open}
		if f.arrays[p.v] {
			l.words = p.v.Words
		}
		f.places[p], f.order = l, append(f.order, l)
	}
	if !*l.open {
		l.first = nil
	}
	return l
}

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

// assign sets the place that s overwrites, and declares it if s is the first to.
func (f *function) assign(s *ir.Stmt, p place, target, value *jen.Statement) *jen.Statement {
	if l := f.places[p]; l != nil && l.first == s {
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
	if v != nil && v.Words > listedWords {
		return []jen.Code{f.slice(v).Op("...")}
	}
	for i := 0; v != nil && i < v.Words; i++ {
		words = append(words, f.word(v, i))
	}
	return words
}
