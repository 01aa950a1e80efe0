package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// Execution asks for the machine of an executor, from a model checked with a DataWidth of machine.HandleWidth.
// Its steps are those of a search. It differs in what a search does by trying everything:
//   - Init leaves zero the fields that start as `any`, but for `world` ones. The executor is given their values.
//   - `any` as data yields the counter machine.NextHandle, and increments it. So does a push onto data, with an event.
//   - Steps takes only the Unobserved actions.
//   - Of the properties it has only invariants, and `idempotent` is not tested.
type Execution struct {
	// Unobserved is the actions that may happen without the executor being told.
	Unobserved []*typecheck.Behaviour
}

// anyData is `any` as a payload. A search does not look into payloads, and an executor gets a new handle.
func (c *context) anyData(t *machine.Type) pack.Value {
	if c.execution == nil {
		return c.b.ZeroOf(t)
	}
	counter := pack.FieldOf(c.layout.next, c.layout.handles)
	handle := c.b.CopyOf("any", counter)
	incremented := pack.And(pack.Add(c.b.Code(handle), pack.One), ir.Int(t.Max))
	c.b.Store(counter, pack.Coded(t, incremented))
	return handle
}

// appendData pushes onto a field of type data, which gets a new handle for the executor to fill.
func (c *context) appendData(receiver ast.Expr, place, item pack.Value) {
	item = c.b.Convert(item, place.Type)
	if c.execution == nil {
		return
	}
	field := c.model.Uses[ast.Unparen(receiver).(*ast.Ident)].(*typecheck.Field)
	made := c.anyData(place.Type)
	index := slices.Index(c.model.Fields, field)
	c.b.EventRecord(machine.EventAppend, index, machine.AppendType(), []pack.Value{made, place, item})
	c.b.Store(place, made)
}
