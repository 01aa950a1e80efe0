package lower

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
)

// A Block with one of these labels belongs to only one kind of routine.
var (
	searching = &ir.Label{Name: "searching"}
	labelling = &ir.Label{Name: "labelling"}
)

func (l *lowering) only(mode *ir.Label, body func()) {
	if inner := l.capture(body); len(inner.stmts) > 0 {
		l.emit(&ir.Stmt{Kind: ir.Block, Label: mode, Body: inner.stmts})
	}
}

func (l *lowering) note(kind machine.EventKind, id int) {
	l.emit(&ir.Stmt{Kind: ir.Event, Event: kind, ID: id})
}

func (l *lowering) noteVar(kind machine.EventKind, id int, v *ir.Var) {
	l.emit(&ir.Stmt{Kind: ir.Event, Event: kind, ID: id, Var: v})
}

func (l *lowering) noteValue(kind machine.EventKind, id int, x value) {
	l.only(labelling, func() {
		if !l.whole(x) {
			noted := l.variable("noted", x.t)
			l.store(noted, x)
			x = noted
		}
		l.noteVar(kind, id, x.v)
	})
}

func (l *lowering) noteRecord(kind machine.EventKind, id int, t *machine.Type, fields []value) {
	l.only(labelling, func() { l.noteValue(kind, id, l.record(t, fields)) })
}

// specialiser keeps what one kind of routine needs. The labelled kind reports findings and coverage as notes.
type specialiser struct {
	mode  *ir.Label
	funcs map[*ir.Func]*ir.Func
}

func (s specialiser) function(f *ir.Func) *ir.Func {
	if f != nil && s.funcs[f] == nil {
		s.funcs[f] = &ir.Func{Name: f.Name, Body: s.body(nil, f.Body)}
	}
	return s.funcs[f]
}

func (s specialiser) body(out, body []*ir.Stmt) []*ir.Stmt {
	labelled := s.mode == labelling
	for _, stmt := range body {
		switch {
		case stmt.Kind == ir.Block && (stmt.Label == searching || stmt.Label == labelling):
			if stmt.Label == s.mode {
				out = s.body(out, stmt.Body)
			}
		case stmt.Kind == ir.Event && !labelled:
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
			copied.Body, copied.Else = s.body(nil, stmt.Body), s.body(nil, stmt.Else)
			out = append(out, &copied)
		default:
			out = append(out, stmt)
		}
	}
	return out
}
