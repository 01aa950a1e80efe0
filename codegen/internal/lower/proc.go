package lower

import (
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/codegen/internal/lower/source"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// invoke calls a block or a proc. The result has no type if the callee returns nothing.
func (c *context) invoke(call *ast.Call, b *typecheck.Behaviour, args []pack.Value) pack.Value {
	if !c.MayPause() {
		panic("lower: " + b.Name + " is called outside a flow or proc")
	}
	for i, arg := range args {
		args[i] = c.b.Keep(arg)
	}
	if b.Decl.Kind == ast.Block {
		return c.callBlock(call, b, args)
	}
	c.define(b.Params, args)
	return c.ownedBy(b.Name).runCode(b)
}

// deferredCall is a `defer`. Its arguments are none until the statement is reached, so a run holds no stale identity.
type deferredCall struct {
	call *ast.Call
	args pack.Value
}

// deferCall evaluates the arguments of a deferred call, and leaves the call itself to runCode.
func (c *context) deferCall(call *ast.Call) {
	b := c.facts.Callee(call).(*typecheck.Behaviour)
	record := c.b.Record(recordOfParams(b.Params), c.arguments(call, b.Params))
	args := c.b.Variable("deferred "+b.Name, machine.OptionalOf(record.Type))
	c.b.Store(args, c.b.Some(args.Type, record))
	*c.exits.deferred = append(*c.exits.deferred, deferredCall{call, args})
}

// runCode runs the body of a flow or proc, and then what it deferred, last first.
func (c *context) runCode(b *typecheck.Behaviour) pack.Value {
	defers := source.HasDefer(b.Decl.Body)
	var result pack.Value
	if b.Result != nil && defers {
		// While deferred calls run after a failure there is no result.
		result = c.b.Fresh(b.Name, machine.OptionalOf(b.Result))
	} else if b.Result != nil {
		result = c.b.Variable(b.Name, b.Result)
	}
	var deferred []deferredCall
	failure := c.newFailure()
	// until is the context for code that returns to end. A failure goes there too if it must wait for deferred calls.
	until := func(end *ir.Label) *context {
		jumps := exits{failWith: c.exits.failWith, deferred: &deferred}
		jumps.returnWith = func(c *context, x pack.Value) {
			if x.Type != nil {
				x = c.b.Convert(x, b.Result)
				c.b.Store(result, c.b.Convert(x, result.Type))
			}
			c.b.Leave(end)
		}
		if defers {
			jumps.failWith = failure.recordAndLeave(end)
		}
		return c.withExits(jumps)
	}
	// Only lowering the body finds the deferred calls, whose arguments must be cleared before it.
	body := c.b.Capture(func() {
		c.b.Block("body", func(end *ir.Label) { until(end).body(b.Decl.Body) })
	})
	if defers {
		c.b.Clear(failure.code)
	}
	for _, d := range deferred {
		c.b.Clear(d.args)
	}
	c.b.Splice(body)
	for _, d := range slices.Backward(deferred) {
		c.b.Block("deferred", func(end *ir.Label) {
			c.b.LeaveIf(ir.Not(c.b.IsSome(d.args)), end)
			args := pack.FieldsOf(c.b.Inside(d.args))
			until(end).at(d.call).invoke(d.call, c.facts.Callee(d.call).(*typecheck.Behaviour), args)
		})
	}
	c.rethrow(failure)
	// A result that is optional already was not wrapped again.
	if b.Result != nil && result.Type != b.Result {
		return c.b.Inside(result)
	}
	return result
}
