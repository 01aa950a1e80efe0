// Package mode derives the two kinds of routine from one piece of IR.
//
// A search wants only successors, as fast as possible. A trace, a conformance test or an executor also wants events
// that say what happened. Each step is lowered once with both, so that the two kinds cannot disagree.
package mode

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// The modes. A Block with one of these labels belongs only to routines of that mode, and no Break names it.
var (
	Searching = &ir.Label{Name: "searching"}
	Labelling = &ir.Label{Name: "labelling"}
)

// IsBlock reports whether s holds code that belongs to only one mode.
func IsBlock(s *ir.Stmt) bool {
	return s.Kind == ir.Block && (s.Label == Searching || s.Label == Labelling)
}

// Specialise replaces each routine by a copy that holds only what its mode needs.
// The routines from machine.Steps on are labelled, and those before it search.
func Specialise(routines *[machine.RoutineCount]*ir.Func) {
	search := ir.FuncRewriter(forSearch)
	label := ir.FuncRewriter(forLabels)
	for id, routine := range routines {
		if machine.RoutineID(id) < machine.Steps {
			routines[id] = search(routine)
		} else {
			routines[id] = label(routine)
		}
	}
}

// forSearch is the rule that makes code for a search, which records no events.
func forSearch(s *ir.Stmt) ([]*ir.Stmt, bool) {
	if s.Kind == ir.Event {
		return nil, true
	}
	return keepOnly(Searching, s)
}

// forLabels is the rule that makes labelled code, which reports violations and coverage as events.
func forLabels(s *ir.Stmt) ([]*ir.Stmt, bool) {
	switch {
	case s.Kind == ir.Violate:
		return []*ir.Stmt{{Kind: ir.Event, Event: machine.EventViolation, ID: s.ID}}, true
	case s.Kind == ir.Cover && s.X.Is(1):
		return []*ir.Stmt{{Kind: ir.Event, Event: machine.EventCovered, ID: s.ID}}, true
	case s.Kind == ir.Cover:
		return nil, true
	}
	return keepOnly(Labelling, s)
}

// keepOnly replaces a block of the given mode by its body, and drops a block of the other mode.
func keepOnly(mode *ir.Label, s *ir.Stmt) ([]*ir.Stmt, bool) {
	if !IsBlock(s) {
		return nil, false
	}
	if s.Label == mode {
		return s.Body, true
	}
	return nil, true
}

// Unlabelled copies body without its coverage and its events. The detail of a violation stays, as its message needs it.
func Unlabelled(body []*ir.Stmt) []*ir.Stmt {
	var out []*ir.Stmt
	for _, s := range body {
		if s.Kind == ir.Cover || s.Kind == ir.Event && s.Event != machine.EventDetail {
			continue
		}
		copied := *s
		copied.Body = Unlabelled(s.Body)
		copied.Else = Unlabelled(s.Else)
		out = append(out, &copied)
	}
	return out
}
