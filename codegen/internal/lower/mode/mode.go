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
	search := specialiser{Searching, map[*ir.Func]*ir.Func{}}
	label := specialiser{Labelling, map[*ir.Func]*ir.Func{}}
	for id, routine := range routines {
		if machine.RoutineID(id) < machine.Steps {
			routines[id] = search.function(routine)
		} else {
			routines[id] = label.function(routine)
		}
	}
}

// specialiser copies functions for one mode.
type specialiser struct {
	mode *ir.Label
	// funcs maps each function to its copy, so that a function with several callers is copied once.
	funcs map[*ir.Func]*ir.Func
}

// function is the copy of f, or nil if f is nil.
func (s specialiser) function(f *ir.Func) *ir.Func {
	if f != nil && s.funcs[f] == nil {
		s.funcs[f] = &ir.Func{Name: f.Name, Body: s.body(nil, f.Body)}
	}
	return s.funcs[f]
}

// body appends the specialised form of body to out. Labelled code reports violations and coverage as events.
func (s specialiser) body(out, body []*ir.Stmt) []*ir.Stmt {
	labelled := s.mode == Labelling
	for _, stmt := range body {
		switch {
		case IsBlock(stmt):
			if stmt.Label == s.mode {
				out = s.body(out, stmt.Body)
			}
		case stmt.Kind == ir.Event && !labelled:
			// A search records no events.
		case stmt.Kind == ir.Violate && labelled:
			out = append(out, &ir.Stmt{Kind: ir.Event, Event: machine.EventViolation, ID: stmt.ID})
		case stmt.Kind == ir.Cover && labelled:
			if stmt.X.Is(1) {
				out = append(out, &ir.Stmt{Kind: ir.Event, Event: machine.EventCovered, ID: stmt.ID})
			}
		case stmt.Kind == ir.Call:
			out = append(out, &ir.Stmt{Kind: ir.Call, Func: s.function(stmt.Func)})
		case len(stmt.Body)+len(stmt.Else) > 0:
			copied := *stmt
			copied.Body = s.body(nil, stmt.Body)
			copied.Else = s.body(nil, stmt.Else)
			out = append(out, &copied)
		default:
			out = append(out, stmt)
		}
	}
	return out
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
