package pack

import (
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/mode"
	"github.com/fgc/fgc/runtime/machine"
)

// Only keeps what body emits to the routines of one mode.
func (b *Builder) Only(which *ir.Label, body func()) {
	inner := b.Capture(body)
	if len(inner.Stmts) > 0 {
		b.Emit(&ir.Stmt{Kind: ir.Block, Label: which, Body: inner.Stmts})
	}
}

// Event records a trace event that has no payload. A search drops all events.
func (b *Builder) Event(kind machine.EventKind, id int) {
	b.Emit(&ir.Stmt{Kind: ir.Event, Event: kind, ID: id})
}

// EventVar records a trace event whose payload is the whole of v.
func (b *Builder) EventVar(kind machine.EventKind, id int, v *ir.Var) {
	b.Emit(&ir.Stmt{Kind: ir.Event, Event: kind, ID: id, Var: v})
}

// EventValue records a trace event whose payload is x.
func (b *Builder) EventValue(kind machine.EventKind, id int, x Value) {
	b.Only(mode.Labelling, func() {
		if !b.whole(x) {
			payload := b.Variable("noted", x.Type)
			b.Store(payload, x)
			x = payload
		}
		b.EventVar(kind, id, x.Var)
	})
}

// EventRecord records a trace event whose payload is a record. A search does not even build the record.
func (b *Builder) EventRecord(kind machine.EventKind, id int, t *machine.Type, fields []Value) {
	b.Only(mode.Labelling, func() { b.EventValue(kind, id, b.Record(t, fields)) })
}
