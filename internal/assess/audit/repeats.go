package audit

// An effect can repeat where no property sees it: a counter stops at a clamp, or a flag or a set takes the second call
// as it took the first. Each write that might hide a repeat gets a variant that would show one.

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
	"github.com/fgc/fgc/verify"
)

// Repeat is an effect that does happen again, and the write that hides it.
type Repeat struct {
	Block string `json:"block"`
	Write string `json:"write"`
	report.Place
	// Finding is what fails once the clamp is taken out, or else an assertion that the write changes something.
	Finding report.Finding `json:"finding"`
}

// absorbedMessage is that of the assertion which is put before a write.
const absorbedMessage = "this call repeats the effect, and leaves no sign of it"

// write is a statement that changes a field.
type write struct {
	ast.Stmt
	field    *typecheck.Field
	isNumber bool
	// counts says that it leaves a sign each time.
	counts bool
	// changes is the condition under which it leaves a sign, if it can absorb a repeat.
	changes string
	// unclamped is the edit that takes out its clamp, if it has one.
	unclamped *diag.Edit
}

// suspect is a write that might hide a repeat, and what its variant showed.
type suspect struct {
	block  *typecheck.Behaviour
	write  write
	result Result
}

// suspects lists the writes that might hide a repeat, each with its variant.
func suspects(m *verify.Model) (found []*suspect, variants []variant) {
	model := m.Checked
	feared := slices.ContainsFunc(threatsOf(model), func(t threat) bool { return repetition.named.MatchString(t.words) })
	add := func(b *typecheck.Behaviour, w write, edit diag.Edit) {
		s := &suspect{block: b, write: w}
		found = append(found, s)
		variants = append(variants, variant{"a repeat of " + b.Name, m.Source.Options, []diag.Edit{edit}, &s.result})
	}
	for _, b := range model.Behaviours {
		if isFromYAML(b.Decl) || b.Idempotent || len(b.Key) > 0 || isRepeatAdmitted(model, b) {
			continue
		}
		writes := writesIn(model, b)
		counted := counts(writes)
		for _, w := range writes {
			// In the model's own code a clamp may be the design.
			if w.unclamped != nil && (b.Decl.Extern || feared) {
				add(b, w, *w.unclamped)
			}
			if w.changes != "" && feared && !counted && isEffect(model, b, w.field) {
				text := fmt.Sprintf("assert %s, %q; %s", w.changes, absorbedMessage, w.Where().Source())
				add(b, w, diag.Edit{Span: w.Where(), Text: text})
			}
		}
	}
	return found, variants
}

// isRepeatAdmitted reports whether an assumption or blindspot speaks of repeating a block, or a field that it writes.
func isRepeatAdmitted(model *typecheck.Model, b *typecheck.Behaviour) bool {
	return slices.ContainsFunc(entriesOf(model, "assume", "blindspot"), func(entry *ast.IntentEntry) bool {
		words := wordsOf(entry.Text.Value)
		isWritten := func(field *typecheck.Field) bool { return mentions(words, field.Name) }
		return repetition.named.MatchString(words) && (mentions(words, b.Name) || slices.ContainsFunc(b.Writes, isWritten))
	})
}

// isEffect reports whether a write stands for something done to the world. In a model that has no extern block and
// counts nothing, that is a write to a field that only checks read.
func isEffect(model *typecheck.Model, b *typecheck.Behaviour, field *typecheck.Field) bool {
	if slices.ContainsFunc(model.Behaviours, func(other *typecheck.Behaviour) bool { return other.Decl.Extern }) {
		return b.Decl.Extern
	}
	isRead := slices.ContainsFunc(model.Behaviours, func(other *typecheck.Behaviour) bool {
		return other != b && !slices.Contains(other.Calls, b) && slices.Contains(other.Reads, field)
	})
	isCounter := func(other *typecheck.Behaviour) bool { return counts(writesIn(model, other)) }
	return b.Decl.Kind == ast.Block && !isRead && !slices.ContainsFunc(model.Behaviours, isCounter)
}

func counts(writes []write) bool {
	return slices.ContainsFunc(writes, func(w write) bool { return w.counts })
}

// writesIn lists the statements of a behaviour's own body that change a field.
func writesIn(model *typecheck.Model, b *typecheck.Behaviour) (writes []write) {
	ast.Inspect(b.Decl.Body, func(n ast.Node) bool {
		var w write
		switch s := n.(type) {
		case *ast.Assign:
			w = assignment(model, s)
		case *ast.ExprStmt:
			w = insertion(model, s)
		}
		if w.field != nil {
			writes = append(writes, w)
		}
		return true
	})
	return writes
}

func assignment(model *typecheck.Model, s *ast.Assign) write {
	w := write{Stmt: s, field: fieldOf(model, s.Target)}
	t := model.Types[s.Target]
	if w.field == nil || t == nil {
		return write{}
	}
	w.isNumber = t.Kind == machine.Range
	target := s.Target.Where().Source()
	value := "(" + s.Value.Where().Source() + ")"
	constant, isConstant := model.Values[s.Value]
	step := clampedStep(model, s.Value)
	switch {
	case t.Kind == machine.Set && s.Op == "+=":
		w.changes = "!(" + value + " <= " + target + ")"
	case s.Op != "=":
		w.counts = t.Kind != machine.Set
	case step != nil:
		w.changes = target + " != " + value
		w.unclamped = &diag.Edit{Span: s.Value.Where(), Text: step.Where().Source()}
	case t.Kind != machine.Set && isStep(model, s.Value):
		w.counts = true
	case isConstant && constant != 0, reads(model, s.Value, w.field):
		w.changes = target + " != " + value
	}
	return w
}

// reads reports whether a value names a field.
func reads(model *typecheck.Model, value ast.Expr, field *typecheck.Field) (found bool) {
	ast.Inspect(value, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && model.Uses[name] == field {
			found = true
		}
		return !found
	})
	return found
}

// insertion describes a call of `add` or `push`. Any other call is no write of interest.
func insertion(model *typecheck.Model, s *ast.ExprStmt) write {
	call, ok := s.X.(*ast.Call)
	if !ok {
		return write{}
	}
	method, ok := call.Fun.(*ast.Selector)
	if !ok || method.Name.Name != "add" && method.Name.Name != "push" {
		return write{}
	}
	w := write{Stmt: s, field: fieldOf(model, method.X)}
	if t := model.Types[method.X]; t != nil && t.Kind == machine.Set {
		w.changes = fmt.Sprintf("!((%s) in %s)", call.Args[0].Value.Where().Source(), method.X.Where().Source())
	} else {
		w.counts = true
	}
	return w
}

// fieldOf is the field of which a target is a part, or nil for a local.
func fieldOf(model *typecheck.Model, target ast.Expr) (field *typecheck.Field) {
	first := true
	ast.Inspect(target, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && first {
			first = false
			field, _ = model.Uses[name].(*typecheck.Field)
		}
		return first
	})
	return field
}

// clampedStep is the `n + 1` of `min(n + 1, 2)`, or nil if a value has no such form.
func clampedStep(model *typecheck.Model, value ast.Expr) ast.Expr {
	call, ok := ast.Unparen(value).(*ast.Call)
	if !ok || !isMinOrMax(model, call) {
		return nil
	}
	for _, arg := range call.Args {
		if isStep(model, arg.Value) {
			return arg.Value
		}
	}
	return nil
}

// isStep reports whether a value is a sum or a difference that is not constant.
func isStep(model *typecheck.Model, value ast.Expr) bool {
	_, isConstant := model.Values[value]
	binary, ok := ast.Unparen(value).(*ast.Binary)
	return ok && !isConstant && (binary.Op == "+" || binary.Op == "-")
}

// shown is the finding of a suspect's variant that shows the effect repeating, or nil.
func (s *suspect) shown() *report.Finding {
	for _, f := range s.result.Findings {
		calls := 0
		for _, step := range f.Trace {
			if step.Block == s.block.Name || step.Kind == report.StepAction && step.Mover == s.block.Name {
				calls++
			}
		}
		// A counter that absorbs only a later call does tell one call from two.
		isAbsorbed := f.Kind == machine.KindAssert && f.Name == s.block.Name
		tellsTwo := isAbsorbed && s.write.isNumber && s.countedTo(f) > 1
		if calls > 1 && f.Kind != machine.KindFault && !tellsTwo {
			return &f
		}
	}
	return nil
}

// countedTo is how many of the block's calls in a trace changed something.
func (s *suspect) countedTo(f report.Finding) (changes int) {
	for _, step := range f.Trace {
		if step.Block == s.block.Name && len(step.Changes) > 0 {
			changes++
		}
	}
	return changes
}

// repeatsAmong has the first repeat of each block.
func repeatsAmong(m *verify.Model, suspects []*suspect) []Repeat {
	repeats := []Repeat{}
	for _, s := range suspects {
		known := slices.ContainsFunc(repeats, func(r Repeat) bool { return r.Block == s.block.Name })
		if f := s.shown(); f != nil && !known {
			repeats = append(repeats, Repeat{s.block.Name, excerpt(s.write.Where().Source()), placeOf(m, s.write.Stmt), *f})
		}
	}
	return repeats
}

func repeatGaps(repeats []Repeat) (gaps []report.Gap) {
	for _, r := range repeats {
		message := fmt.Sprintf("%s repeats its effect, and `%s` hides that from every property; "+
			"count the calls, or declare it `idempotent` if the real one is", r.Block, r.Write)
		gaps = append(gaps, report.Gap{Kind: GapUnseenRepeat, Name: r.Block, Message: message, Place: r.Place})
	}
	return gaps
}
