package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
)

// The evaluator knows the value of a word of a variable, or does not. It writes out every store all the same, and
// reads a word that it does not know into a temporary. So where paths meet it has only to forget: the stores that then
// matter are exactly those that prune finds to be read.

const (
	// registerWords is the widest variable that is copied and emitted word by word, and so can live in registers.
	registerWords = 8
	// trackedWords is the widest whose words are still known after a copy.
	trackedWords = 32
	// heaviest bounds the weight of a known value, and with it the work done at each use of one.
	heaviest = 160
	// heaviestWord is the bound for a word of several fields, which each early exit from a step may compute afresh.
	heaviestWord = 40
)

type variable struct {
	*ir.Var
	words map[int]*word
	all   []*word
}

type word struct {
	of    *ir.Var
	index int
	value *ir.Expr // nil if unknown
}

func (v *variable) word(index int) *word {
	if v.words[index] == nil {
		v.words[index] = &word{of: v.Var, index: index}
		v.all = append(v.all, v.words[index])
	}
	return v.words[index]
}

// variable is what stands for v in the output. Each inlined call has locals of its own.
func (e *evaluator) variable(v *ir.Var) *variable {
	if v.Class == ir.Shared {
		if e.shared == nil {
			e.shared = &variable{Var: v, words: map[int]*word{}}
			e.track(v)
		}
		return e.shared
	}
	if e.locals[v] == nil {
		e.locals[v] = &variable{Var: v, words: map[int]*word{}}
		if v.Class == ir.Local {
			e.locals[v].Var = &ir.Var{Name: v.Name, Words: v.Words}
		}
	}
	return e.locals[v]
}

func (e *evaluator) wordAt(v *ir.Var, index int) *ir.Expr {
	return e.intern(ir.LoadBits(v, e.constant(uint64(64*index)), 64))
}

func (e *evaluator) storeWord(v *ir.Var, index int, x *ir.Expr) {
	e.write(&ir.Stmt{Kind: ir.Store, Var: v, X: e.constant(uint64(64 * index)), Width: 64, Y: x})
}

// pin computes x now, into a temporary.
func (e *evaluator) pin(name string, x *ir.Expr) *ir.Expr {
	temp := &ir.Var{Name: name, Words: 1}
	e.storeWord(temp, 0, x)
	return e.intern(e.wordAt(temp, 0).Within(x.Interval))
}

func (e *evaluator) get(w *word) *ir.Expr {
	switch {
	case w.of.Class == ir.State:
		return e.wordAt(w.of, w.index)
	case w.value != nil:
		return w.value
	case e.atEntry[w] != nil:
		return e.atEntry[w]
	}
	e.track(w.of)
	value := e.pin(w.of.Name, e.wordAt(w.of, w.index))
	if e.predicate != nil {
		e.atEntry[w] = value
	} else {
		e.know(w, value)
	}
	return value
}

func (e *evaluator) know(w *word, x *ir.Expr) {
	e.owners[&w.value] = w
	e.memory.set(&w.value, x)
}

func (e *evaluator) set(w *word, x *ir.Expr) {
	if e.weight(x) > heaviest || e.weight(x) > heaviestWord && x.Op == ir.Or && !x.IsBool() {
		x = e.pin(w.of.Name, x)
	}
	if c := e.classOf[x]; c != nil && len(c.name) < 2 && w.of.Words == 1 {
		c.name = w.of.Name
	}
	if x != w.value && e.predicate == nil {
		e.storeWord(w.of, w.index, x)
	}
	e.know(w, x)
	e.written = append(e.written, w)
}

func (e *evaluator) forget(words ...*word) {
	for _, w := range words {
		e.know(w, nil)
	}
	e.written = append(e.written, words...)
}

// window is at most 64 bits that hold a field wherever its offset may put it: a whole word, if one does.
type window struct {
	start, width int
	offset       *ir.Expr // of the field within it
}

func (e *evaluator) windowOf(v *ir.Var, offset *ir.Expr, width int) (window, bool) {
	offset = e.intern(offset.Within(ir.UpTo(uint64(64*v.Words - width))))
	w := window{start: int(offset.Lo), width: int(offset.Hi-offset.Lo) + width}
	if w.start%64+w.width <= 64 {
		w.start, w.width = w.start&^63, 64
	}
	w.offset = e.intern(e.with(ir.Sub, offset, uint64(w.start)).Within(ir.UpTo(uint64(offset.Hi) - uint64(w.start))))
	return w, w.width <= 64
}

func (e *evaluator) load(source *ir.Var, offset *ir.Expr, width int) *ir.Expr {
	v := e.variable(source)
	w, ok := e.windowOf(source, offset, width)
	if !ok {
		loaded := e.intern(ir.LoadBits(v.Var, offset, width))
		if v.Class == ir.State {
			return loaded
		}
		e.track(v.Var)
		return e.pin(v.Name, loaded)
	}
	return e.field(e.read(v, w), w.offset, width)
}

func (e *evaluator) read(v *variable, w window) *ir.Expr {
	index, shift := w.start/64, w.start%64
	low := e.with(ir.Shr, e.get(v.word(index)), uint64(shift))
	if shift == 0 {
		return low
	}
	high := e.field(e.get(v.word(index+1)), e.constant(0), shift+w.width-64)
	return e.binary(ir.Or, low, e.with(ir.Shl, high, uint64(64-shift)))
}

func (e *evaluator) store(s *ir.Stmt) {
	v := e.variable(s.Var)
	offset := e.expr(s.X)
	x := e.expr(s.Y)
	w, ok := e.windowOf(s.Var, offset, s.Width)
	if !ok {
		e.write(&ir.Stmt{Kind: ir.Store, Var: v.Var, X: offset, Width: s.Width, Y: x})
		e.forget(v.all...)
		return
	}
	if s.Width < w.width {
		x = e.insert(e.read(v, w), w.offset, s.Width, e.intern(x.Within(ir.UpTo(1<<s.Width-1))))
	}
	index, shift := w.start/64, w.start%64
	if shift == 0 {
		e.set(v.word(index), x)
		return
	}
	low := v.word(index)
	high := v.word(index + 1)
	lowWidth := 64 - shift
	e.set(low, e.insert(e.get(low), e.constant(uint64(shift)), lowWidth, e.field(x, e.constant(0), lowWidth)))
	e.set(high, e.insert(e.get(high), e.constant(0), w.width-lowWidth, e.with(ir.Shr, x, uint64(lowWidth))))
}

// fill is Clear and Copy.
func (e *evaluator) fill(s *ir.Stmt) {
	v := e.variable(s.Var)
	content := func(int) *ir.Expr { return e.constant(0) }
	if s.Kind == ir.Copy {
		content = func(i int) *ir.Expr { return e.get(e.variable(s.Src).word(i)) }
	}
	if v.Words <= registerWords {
		for i := range v.Words {
			e.set(v.word(i), content(i))
		}
		return
	}
	if s.Src == s.Var {
		return
	}
	e.write(&ir.Stmt{Kind: s.Kind, Var: v.Var, Src: e.whole(s.Src)})
	e.forget(v.all...)
	if v.Words <= trackedWords && (s.Kind == ir.Clear || s.Src.Class == ir.State) {
		for i := range v.Words {
			e.know(v.word(i), content(i))
			e.written = append(e.written, v.word(i))
		}
	}
}

// whole is a variable that holds all of source, which may be nil, for the next statement to read.
func (e *evaluator) whole(source *ir.Var) *ir.Var {
	if source == nil || source.Class == ir.State {
		return source
	}
	v := e.variable(source)
	if v.Words > registerWords {
		e.track(v.Var)
		return v.Var
	}
	temp := &ir.Var{Name: v.Name, Words: v.Words}
	for i := range v.Words {
		e.storeWord(temp, i, e.get(v.word(i)))
	}
	return temp
}

func (e *evaluator) forgetShared() {
	if e.shared != nil {
		e.forget(e.shared.all...)
	}
}
