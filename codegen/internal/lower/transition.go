package lower

import (
	"slices"

	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// transition is an action or a flow.
type transition struct {
	*typecheck.Behaviour
	// index is its place in the schema.
	index  int
	isFlow bool
	// fair says that fairness obliges it to start.
	fair bool
	// off says that it can never start.
	off bool
	// unused says that the scenario has inputs, and that this is none of them.
	unused bool
	// params is the record of its parameters, and args has a variable for each.
	params *machine.Type
	args   []pack.Value
	// counted is the record of the parameters that `each` tells apart.
	counted *machine.Type
	// starts is the counter for its `limit`.
	starts machine.Field

	// An action leaves this zero.
	flowCode
}

// paramVariables makes a variable for each parameter.
func (c *context) paramVariables(params []*typecheck.Local) []pack.Value {
	args := make([]pack.Value, len(params))
	for i, param := range params {
		args[i] = c.b.Variable(param.Name, param.Type)
		c.b.Fix(args[i].Var)
	}
	return args
}

// trap blames the transition for the violations in its steps, and leaves through exit.
func (tr *transition) trap(exit *ir.Label) trap {
	return trap{site: machine.CheckSite{Name: tr.Name, Property: -1, Step: true, Cuts: true}, exit: exit}
}

// enterTransition returns the context for the body of an action or flow, which runs after its guard.
func (c *context) enterTransition(tr *transition) *context {
	c.define(tr.Params, tr.args)
	inner := c.seeing(c.layout.next, c.layout.state)
	inner.node = tr.Ident
	inner.owner = tr.Name
	inner.enclosing = noPoint
	inner.trap = tr.trap(c.steps.violated)
	inner.choices = choices{stepLevel, c.steps.outcome}
	return inner.enter(inner.behaviourPoint(tr.Behaviour))
}

// countedType leaves out the parameters of type `data`. A search takes all payloads for equal, so `each` must too.
func countedType(params *machine.Type) *machine.Type {
	isData := func(f machine.Field) bool { return f.Type.Kind == machine.Data }
	kept := slices.DeleteFunc(slices.Clone(params.Fields), isData)
	if len(kept) == len(params.Fields) {
		return params
	}
	return machine.RecordOf("", kept...)
}

// countedArgs is the record of the arguments that `each` tells apart.
func (c *context) countedArgs(tr *transition, args []pack.Value) pack.Value {
	isData := func(arg pack.Value) bool { return arg.Type.Kind == machine.Data }
	return c.b.Record(tr.counted, slices.DeleteFunc(slices.Clone(args), isData))
}
