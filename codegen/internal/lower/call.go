package lower

import (
	"fmt"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// argumentsOf lists the expressions that a call passes.
func argumentsOf(call *ast.Call) []ast.Expr {
	exprs := make([]ast.Expr, len(call.Args))
	for i, arg := range call.Args {
		exprs[i] = arg.Value
	}
	return exprs
}

// arguments evaluates a call's arguments as the types of its parameters.
func (c *context) arguments(call *ast.Call, params []*typecheck.Local) []pack.Value {
	args := c.operands(argumentsOf(call)...)
	for i, param := range params {
		args[i] = c.convertAt(call.Args[i], args[i], param.Type)
	}
	return args
}

// passArguments binds a func's parameters to the arguments of a call.
func (c *context) passArguments(call *ast.Call, callee *typecheck.Func) {
	args := c.arguments(call, callee.Params)
	for i, arg := range args {
		args[i] = c.b.Share(arg)
	}
	c.define(callee.Params, args)
}

// callExpr evaluates a call of any kind. The result has no type if the callee returns nothing.
func (c *context) callExpr(call *ast.Call) pack.Value {
	switch callee := c.facts.Callee(call).(type) {
	case *typecheck.Func:
		c.passArguments(call, callee)
		return c.b.Share(c.exprAs(callee.Decl.Value, callee.Result))
	case *typecheck.Behaviour:
		return c.invoke(call, callee, c.arguments(call, callee.Params))
	case *typecheck.TypeName:
		return c.construct(call, callee.Type)
	case *typecheck.Builtin:
		return c.builtin(callee.Name, call)
	default:
		panic(fmt.Sprintf("lower: cannot call %T", callee))
	}
}

// construct builds a record. Its arguments are evaluated in the order in which they are written.
func (c *context) construct(call *ast.Call, t *machine.Type) pack.Value {
	fields := make([]pack.Value, len(t.Fields))
	for i, x := range c.operands(argumentsOf(call)...) {
		index := c.model.Uses[call.Args[i].Name].(*typecheck.RecordField).Index
		fields[index] = c.convertAt(call.Args[i], x, t.Fields[index].Type)
	}
	return c.b.Record(t, fields)
}

// builtin calls a predeclared function or a method.
func (c *context) builtin(name string, call *ast.Call) pack.Value {
	args := argumentsOf(call)
	switch name {
	case "len":
		collection := c.b.Plain(c.expr(args[0]))
		return pack.Number(c.b.Size(collection))
	case "unique":
		sequence := c.b.Plain(c.expr(args[0]))
		return pack.Boolean(c.b.Unique(sequence))
	case "min", "max":
		var best *ir.Expr
		for i, x := range c.operands(args...) {
			n := c.b.Num(c.b.Plain(x))
			if i == 0 {
				best = n
			} else {
				best = c.b.Extreme(name, best, n)
			}
		}
		return pack.Number(best)
	case "old":
		return c.seeing(c.view.before, c.view.before).expr(args[0])
	case "saw":
		mark := c.model.Uses[ast.Unparen(args[0]).(*ast.Ident)].(*typecheck.Mark)
		return pack.FieldOf(c.view.before, c.layout.saw[mark])
	default:
		return c.method(name, call)
	}
}
