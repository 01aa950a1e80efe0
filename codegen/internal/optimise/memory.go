package optimise

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// The evaluator models each variable as words, and for each word it knows the value or does not. It writes out every
// store all the same, and reads a word that it does not know into a temporary. So where paths meet it only has to
// forget, and needs no phi nodes as SSA form would: the stores that then matter are those that prune finds to be read.

const (
	// registerWords is the widest variable that is copied and emitted word by word, and so can live in registers.
	registerWords = 8
	// knownWords is the widest variable whose words are still known after it is cleared or copied from the state.
	knownWords = 32
	// heaviest bounds the weight of a known value, and with it the work done at each use of one.
	heaviest = 160
	// heaviestWord is the bound for a word of several fields, which each early exit from a step may compute afresh.
	heaviestWord = 40
)

// variable is a variable of the output, with those of its words that have been mentioned.
type variable struct {
	*ir.Var
	words map[int]*word
	all   []*word // the same words, in a fixed order
}

// word is one word of a variable.
type word struct {
	of    *ir.Var
	index int
	value *ir.Expr // nil if unknown
}

func newVariable(v *ir.Var) *variable { return &variable{Var: v, words: map[int]*word{}} }

func (v *variable) word(index int) *word {
	w := v.words[index]
	if w == nil {
		w = &word{of: v.Var, index: index}
		v.words[index] = w
		v.all = append(v.all, w)
	}
	return w
}

// variable returns what stands for a variable of the source in the output. Each inlined call has locals of its own.
func (e *evaluator) variable(source *ir.Var) *variable {
	if source.Class == ir.Shared {
		if e.shared == nil {
			e.shared = newVariable(source)
			e.track(source)
		}
		return e.shared
	}
	v := e.locals[source]
	if v == nil {
		v = newVariable(source)
		if source.Class == ir.Local {
			v.Var = &ir.Var{Name: source.Name, Words: source.Words}
		}
		e.locals[source] = v
	}
	return v
}

// wordAt is a load of a word of a variable of the output.
func (e *evaluator) wordAt(v *ir.Var, index int) *ir.Expr {
	return e.intern(ir.LoadBits(v, e.constant(uint64(64*index)), 64))
}

func (e *evaluator) storeWord(v *ir.Var, index int, x *ir.Expr) {
	e.write(&ir.Stmt{Kind: ir.Store, Var: v, X: e.constant(uint64(64 * index)), Width: 64, Y: x})
}

// pin computes x now, into a new temporary, and returns a load of that temporary.
func (e *evaluator) pin(name string, x *ir.Expr) *ir.Expr {
	temp := &ir.Var{Name: name, Words: 1}
	e.storeWord(temp, 0, x)
	return e.narrow(e.wordAt(temp, 0), x.Interval)
}

// get returns the current value of a word, as an expression that later stores cannot change.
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

// know records the value of a word, or with nil that it is unknown. It writes no code.
func (e *evaluator) know(w *word, x *ir.Expr) {
	e.owners[&w.value] = w
	e.memory.set(&w.value, x)
}

// set gives a word a new value. The store is held back while a branch is being flattened.
func (e *evaluator) set(w *word, x *ir.Expr) {
	hasFields := x.Op == ir.Or && !x.IsBool()
	if weight := e.weight(x); weight > heaviest || hasFields && weight > heaviestWord {
		x = e.pin(w.of.Name, x)
	}
	// Any name of the model's is better than one such as "t" or "i".
	if c := e.classOf[x]; c != nil && len(c.name) < 2 && w.of.Words == 1 {
		c.name = w.of.Name
	}
	if x != w.value && e.predicate == nil {
		e.storeWord(w.of, w.index, x)
	}
	e.know(w, x)
	e.written = append(e.written, w)
}

// forget records that the output changes some words in a way that the evaluator cannot follow.
func (e *evaluator) forget(words ...*word) {
	for _, w := range words {
		e.know(w, nil)
	}
	e.written = append(e.written, words...)
}

func (e *evaluator) forgetShared() {
	if e.shared != nil {
		e.forget(e.shared.all...)
	}
}

// window is a fixed run of a variable's bits that holds a field wherever its offset may put it. It is a whole word if
// one will do, and otherwise spans two.
type window struct {
	start, width int
	offset       *ir.Expr // of the field within the window
}

// windowOf returns the window for a field of v, and whether it is at most 64 bits wide.
func (e *evaluator) windowOf(v *ir.Var, offset *ir.Expr, width int) (window, bool) {
	offset = e.narrow(offset, ir.UpTo(uint64(64*v.Words-width)))
	w := window{start: int(offset.Lo), width: int(offset.Hi-offset.Lo) + width}
	if w.start%64+w.width <= 64 {
		w.start -= w.start % 64
		w.width = 64
	}
	relative := e.with(ir.Sub, offset, uint64(w.start))
	w.offset = e.narrow(relative, ir.UpTo(uint64(offset.Hi)-uint64(w.start)))
	return w, w.width <= 64
}

// load evaluates a Load whose offset has been evaluated.
func (e *evaluator) load(source *ir.Var, offset *ir.Expr, width int) *ir.Expr {
	v := e.variable(source)
	if w, ok := e.windowOf(source, offset, width); ok {
		return e.field(e.readWindow(v, w), w.offset, width)
	}
	loaded := e.intern(ir.LoadBits(v.Var, offset, width))
	if v.Class == ir.State {
		return loaded
	}
	e.track(v.Var)
	return e.pin(v.Name, loaded)
}

// readWindow returns a value whose low bits are those of the window.
func (e *evaluator) readWindow(v *variable, w window) *ir.Expr {
	index := w.start / 64
	shift := w.start % 64
	low := e.with(ir.Shr, e.get(v.word(index)), uint64(shift))
	if shift == 0 {
		return low
	}
	high := e.field(e.get(v.word(index+1)), e.constant(0), shift+w.width-64)
	high = e.with(ir.Shl, high, uint64(64-shift))
	return e.binary(ir.Or, low, high)
}

// writeWindow replaces the bits of the window with x.
func (e *evaluator) writeWindow(v *variable, w window, x *ir.Expr) {
	index := w.start / 64
	shift := w.start % 64
	low := v.word(index)
	if shift == 0 {
		e.set(low, x)
		return
	}
	high := v.word(index + 1)
	lowWidth := 64 - shift

	old := e.get(low)
	part := e.field(x, e.constant(0), lowWidth)
	e.set(low, e.insert(old, e.constant(uint64(shift)), lowWidth, part))

	old = e.get(high)
	part = e.with(ir.Shr, x, uint64(lowWidth))
	e.set(high, e.insert(old, e.constant(0), w.width-lowWidth, part))
}

// store evaluates a Store.
func (e *evaluator) store(s *ir.Stmt) {
	v := e.variable(s.Var)
	offset := e.expr(s.X)
	x := e.expr(s.Y)
	w, ok := e.windowOf(s.Var, offset, s.Width)
	if !ok {
		e.assertNotFlattening(s)
		e.write(&ir.Stmt{Kind: ir.Store, Var: v.Var, X: offset, Width: s.Width, Y: x})
		e.forget(v.all...)
		return
	}
	if s.Width < w.width {
		old := e.readWindow(v, w)
		field := e.narrow(x, ir.UpTo(machine.Ones(s.Width)))
		x = e.insert(old, w.offset, s.Width, field)
	}
	e.writeWindow(v, w, x)
}

// fill evaluates a Clear or a Copy.
func (e *evaluator) fill(s *ir.Stmt) {
	v := e.variable(s.Var)
	content := func(index int) *ir.Expr {
		if s.Kind == ir.Clear {
			return e.constant(0)
		}
		return e.get(e.variable(s.Src).word(index))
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
	e.assertNotFlattening(s)
	e.write(&ir.Stmt{Kind: s.Kind, Var: v.Var, Src: e.whole(s.Src)})
	e.forget(v.all...)
	if v.Words <= knownWords && (s.Kind == ir.Clear || s.Src.Class == ir.State) {
		for i := range v.Words {
			e.know(v.word(i), content(i))
			e.written = append(e.written, v.word(i))
		}
	}
}

// whole returns a variable of the output that holds all of source, which may be nil, for the next statement to read.
func (e *evaluator) whole(source *ir.Var) *ir.Var {
	if source == nil || source.Class == ir.State {
		return source
	}
	v := e.variable(source)
	if v.Words > registerWords {
		e.track(v.Var)
		return v.Var
	}
	// Reading a fresh copy lets the stores to the variable itself be pruned.
	temp := &ir.Var{Name: v.Name, Words: v.Words}
	for i := range v.Words {
		e.storeWord(temp, i, e.get(v.word(i)))
	}
	return temp
}
