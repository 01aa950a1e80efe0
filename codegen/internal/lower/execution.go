package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Execution asks for the machine of an executor, from a model checked with a DataWidth of machine.HandleWidth.
// Its steps are those of a search. It differs in what a search does by trying everything:
//   - Init leaves zero the fields that start as `any`, but for `world` ones. The executor is given their values.
//   - `any` as data yields the counter machine.NextHandle, and increments it. So does a push onto data, with a note.
//   - Steps takes only the Unobserved actions.
//   - Of the properties it has only invariants, and `idempotent` is not tested.
type Execution struct {
	// Unobserved is the actions that may happen without the executor being told.
	Unobserved []*typecheck.Behaviour
}

func (l *lowering) executable(execution *Execution) *ir.Program {
	l.execution = execution
	l.obstacle = "an executor keeps identities"
	program := l.program()
	program.Routines[machine.Expand] = nil
	program.Routines[machine.Rest] = nil
	return program
}

// anyData is `any` as a payload, which a search does not look into.
func (l *lowering) anyData(t *machine.Type) value {
	if l.execution == nil {
		return l.zeroOf(t)
	}
	counter := fieldOf(l.next, l.handles)
	handle := l.copyOf("any", counter)
	l.store(counter, coded(t, and(add(l.code(handle), one), ir.Int(t.Max))))
	return handle
}

// appendData pushes onto a field of type data, which gets a new handle for the executor to fill.
func (l *lowering) appendData(receiver ast.Expr, place, item value) {
	item = l.convert(item, place.t)
	if l.execution == nil {
		return
	}
	field := l.model.Uses[ast.Unparen(receiver).(*ast.Ident)].(*typecheck.Field)
	made := l.anyData(place.t)
	l.noteRecord(machine.EventAppend, slices.Index(l.model.Fields, field), machine.AppendType(), []value{made, place, item})
	l.store(place, made)
}

// countedType leaves out the parameters of type `data`. A search takes all payloads for equal, so `each` must too.
func countedType(params *machine.Type) *machine.Type {
	kept := slices.DeleteFunc(slices.Clone(params.Fields), func(f machine.Field) bool { return f.Type.Kind == machine.Data })
	if len(kept) == len(params.Fields) {
		return params
	}
	return machine.RecordOf("", kept...)
}

func (l *lowering) countedArgs(m *transition, args []value) value {
	return l.record(m.counted, slices.DeleteFunc(slices.Clone(args), func(arg value) bool { return arg.t.Kind == machine.Data }))
}
