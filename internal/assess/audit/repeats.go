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
			// A test of the counter may be a real capacity, so it takes both signs to suspect it.
			if w.untested != nil && b.Decl.Extern && feared {
				add(b, w, *w.untested)
			}
			if w.changes != "" && feared && !counted && isEffect(model, b, w.field) {
				text := fmt.Sprintf("assert %s, %q; %s", w.changes, absorbedMessage, w.Where().Source())
				add(b, w, diag.Edit{Span: w.Where(), Text: text})
			}
		}
	}
	return found, variants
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
