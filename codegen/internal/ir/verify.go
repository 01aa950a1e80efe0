package ir

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck/arith"
)

// Verify returns an error for the first rule of the IR that the program breaks. The passes and back ends rely on these
// rules without checking them. Tests verify each stage, as cmd/compile's checkFunc does, so that a bad pass is named.
func Verify(p *Program) error {
	v := newVerifier(p.Schema)
	return v.run(p.Routines[:]...)
}

// VerifyFunc is like Verify, for one Func and all that it calls.
func VerifyFunc(schema *machine.Schema, f *Func) error { return newVerifier(schema).run(f) }

// VerifyForCompiler is like Verify, and also checks what the back end that writes Go needs, since Go rejects an unused
// label and its linters reject dead code. Every label is used, every statement can be reached, a store at a constant
// offset is of a whole word, and such a load lies within one word. A local that is never read is rare, but allowed.
func VerifyForCompiler(p *Program) error {
	v := newVerifier(p.Schema)
	v.forCompiler = true
	return v.run(p.Routines[:]...)
}

// verifier checks the form of each statement. The rules that depend on control flow are in verify_flow.go.
type verifier struct {
	schema      *machine.Schema
	forCompiler bool
	callers     []*Func // the chain of calls that leads to the Func being checked, which comes last
	done        map[*Func]bool
	wellFormed  map[*Expr]bool
	at          *Stmt
}

func newVerifier(schema *machine.Schema) *verifier {
	return &verifier{schema: schema, done: map[*Func]bool{}, wellFormed: map[*Expr]bool{}}
}

// brokenRule is the panic with which a check ends the verifier's walk.
type brokenRule struct{ error }

func (v *verifier) run(funcs ...*Func) (err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case brokenRule:
			err = problem.error
		default:
			panic(problem)
		}
	}()
	for _, f := range funcs {
		if f != nil {
			v.function(f)
		}
	}
	return nil
}

func (v *verifier) require(holds bool, format string, args ...any) {
	if holds {
		return
	}
	where := fmt.Sprintf("func %q", v.callers[len(v.callers)-1].Name)
	if v.at != nil {
		where += ": " + v.at.Kind.String()
	}
	panic(brokenRule{fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...))})
}

func (v *verifier) function(f *Func) {
	v.require(!slices.Contains(v.callers, f), "%q calls itself", f.Name)
	if v.done[f] {
		return
	}
	v.callers = append(v.callers, f)
	Walk(f.Body, v.statement)
	v.checkFlow(f)
	v.callers = v.callers[:len(v.callers)-1]
	v.done[f] = true
}

func (v *verifier) statement(s *Stmt) {
	v.at = nil
	v.require(s != nil, "a statement is nil")
	v.require(int(s.Kind) < len(kinds) && kinds[s.Kind].name != "", "unknown kind of statement %d", s.Kind)
	v.at = s
	v.parts(s)
	v.variable(s.Var)
	v.variable(s.Src)
	v.expr(s.X)
	v.expr(s.Y)
	if s.Writes() {
		v.require(s.Var.Class != State, "the state is written")
	}

	switch s.Kind {
	case Store:
		v.bits(s.Var, s.X, s.Width)
		v.require(s.Y.Overlaps(UpTo(machine.Ones(s.Width))), "the value cannot fit in %d bits", s.Width)
		if v.forCompiler && s.X.Op == Const {
			v.require(s.Width == 64 && s.X.Lo%64 == 0, "only part of a word is stored")
		}
	case Copy:
		v.require(s.Var.Words == s.Src.Words, "%d words are copied to %d", s.Src.Words, s.Var.Words)
	case If, Emit:
		v.truth(s.X)
	case For:
		v.counter(s.Var)
	case Call:
		v.function(s.Func)
	case Explore:
		v.index(s.ID, choiceStacks, "choice stack")
	case Resume:
		v.index(s.ID, choiceStacks, "choice stack")
		v.counter(s.Var)
	case Keep:
		v.index(s.ID, choiceStacks, "choice stack")
		v.truth(s.Y)
	case Cover:
		v.truth(s.X)
		v.index(s.ID, len(v.schema.CoveragePoints), "coverage point")
		if s.Y != nil {
			rest := UpTo(uint64(len(v.schema.CoveragePoints) - 1 - s.ID))
			v.require(s.Y.Overlaps(rest), "the index is past the last coverage point")
		}
	case Violate:
		v.index(s.ID, len(v.schema.CheckSites), "check site")
	case Event:
		v.index(int(s.Event), len(EventNames), "kind of event")
	case Pause:
		v.require(false, "only the lowering may use one")
	case Clear, Block, Loop, Break, Tag, Poll:
		// These need only have the right parts.
	}
}

const choiceStacks = len(machine.Worker{}.Choices)

// parts checks that s has the fields that its kind needs, and no others.
func (v *verifier) parts(s *Stmt) {
	kind := kinds[s.Kind]
	check := func(p part, name string, present bool) {
		if present {
			v.require((kind.required|kind.optional)&p != 0, "%s is set but has no meaning", name)
		} else {
			v.require(kind.required&p == 0, "%s is missing", name)
		}
	}
	check(partVar, "Var", s.Var != nil)
	check(partSrc, "Src", s.Src != nil)
	check(partX, "X", s.X != nil)
	check(partY, "Y", s.Y != nil)
	check(partLabel, "Label", s.Label != nil)
	check(partBody, "Body", len(s.Body) > 0)
	check(partElse, "Else", len(s.Else) > 0)
	check(partFunc, "Func", s.Func != nil)
}

func (v *verifier) variable(x *Var) {
	if x == nil {
		return
	}
	switch x.Class {
	case Local:
		v.require(x.Words > 0, "%q has no words", x.Name)
	case State:
		v.require(x.Words == v.schema.Words, "the state has %d words, not %d", v.schema.Words, x.Words)
	case Shared:
		v.require(x.Words == v.schema.SharedWords, "there are %d shared words, not %d", v.schema.SharedWords, x.Words)
	}
}

func (v *verifier) counter(x *Var) {
	v.require(x.Class == Local && x.Words == 1, "%q is not a local of one word", x.Name)
}

func (v *verifier) index(id, count int, what string) {
	v.require(0 <= id && id < count, "there is no %s %d", what, id)
}

func (v *verifier) truth(e *Expr) {
	v.require(e.IsBool(), "a condition lies in %d..%d", e.Lo, e.Hi)
}

// bits checks a field of x. An interval may be wider than the values that occur, so an offset is wrong only if all of
// its interval is.
func (v *verifier) bits(x *Var, offset *Expr, width int) {
	v.require(1 <= width && width <= 64, "the width is %d", width)
	room := UpTo(uint64(64*x.Words - width))
	v.require(offset.Overlaps(room), "%d bits at %d..%d lie outside %q", width, offset.Lo, offset.Hi, x.Name)
}

func (v *verifier) expr(e *Expr) {
	if e == nil || v.wellFormed[e] {
		return
	}
	v.require(int(e.Op) < len(ops) && ops[e.Op].name != "", "unknown operation %d", e.Op)
	for i, operand := range [...]*Expr{e.X, e.Y, e.Z} {
		v.require((operand != nil) == (i < ops[e.Op].operands), "%s has the wrong number of operands", e.Op)
		v.expr(operand)
	}
	v.require((e.Var != nil) == (e.Op == Load), "a load has a variable, and nothing else does")
	v.require(e.Lo <= e.Hi, "%s has the empty interval %d..%d", e.Op, e.Lo, e.Hi)

	possible := arith.Everything
	switch e.Op {
	case Const:
		possible = arith.Interval{Lo: e.Lo, Hi: e.Lo}
	case Load:
		v.variable(e.Var)
		v.bits(e.Var, e.X, e.Width)
		possible = UpTo(machine.Ones(e.Width))
		if v.forCompiler && e.X.Op == Const {
			v.require(int(e.X.Lo%64)+e.Width <= 64, "a load spans two words")
		}
	case Eq, Ne, Lt, Le, Below:
		possible = UpTo(1)
	case OnesCount, BitLen, TrailingZeros:
		possible = UpTo(64)
	case Select:
		v.truth(e.X)
	case Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr:
		// These can have any value.
	}
	v.require(possible.Has(e.Lo) && possible.Has(e.Hi), "%s cannot have the interval %d..%d", e.Op, e.Lo, e.Hi)
	v.wellFormed[e] = true
}
