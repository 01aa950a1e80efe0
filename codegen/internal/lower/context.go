package lower

import (
	"fmt"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// context says where the code that is being lowered stands: what its names mean, where its jumps go, and what is
// blamed when it goes wrong.
//
// A context does not change once it is in use. Code that stands elsewhere gets a copy from one of the methods below,
// so there is nothing to restore afterwards. A callback that must run in a copy takes it as its first parameter.
type context struct {
	*lowering
	// b writes the IR. The faults that it finds are blamed on this context.
	b pack.Builder

	// node is the source that a violation or a refusal points at.
	node ast.Node
	// owner is the name of the declaration that the code is written in.
	owner string
	// enclosing is the coverage point that the code lies under, or noPoint.
	enclosing int

	// names has the values of the locals. It is shared by all contexts.
	names *bindings
	// view is the states that the code sees.
	view view
	// result is what `result` means in a contract or a law.
	result pack.Value

	// trap is where a violation goes, exits is where jumps go, and choices is where choices are recorded.
	trap    trap
	exits   exits
	choices choices

	// flow is the flow whose code this is, also within the procs and blocks that it calls. It is nil elsewhere.
	flow *transition
	// inBlock says that the code is part of a block, and so runs within one atomic step.
	inBlock bool
	// judging says that the code is a property's, at the place where that is judged.
	judging bool
	// explaining says that the code only goes through a condition again, and so has no coverage points.
	explaining bool
}

// bindings maps source to the values that stand for it.
type bindings struct {
	// locals has the value of each local and parameter. Each inlined copy of a body defines its locals anew,
	// which is safe because the language has no recursion.
	locals map[*typecheck.Local]pack.Value
	// evaluated has the indexes in the target of the current assignment, which have been evaluated ahead of it.
	evaluated map[ast.Expr]pack.Value
}

// view is the states that code sees.
type view struct {
	// now is the state that the code reads and writes.
	now pack.Value
	// before is the state that `old` and `saw` look at.
	before pack.Value
}

// newContext returns the outermost context, which looks at the state that a routine is given.
func newContext(l *lowering) *context {
	c := &context{
		lowering:  l,
		node:      l.startOfModel(),
		enclosing: noPoint,
		names:     &bindings{locals: map[*typecheck.Local]pack.Value{}, evaluated: map[ast.Expr]pack.Value{}},
		view:      view{l.layout.state, l.layout.state},
	}
	c.b = pack.New(c)
	return c
}

// derive returns a copy of c, which the caller may change before it uses it.
func (c *context) derive() *context {
	inner := *c
	inner.b = c.b.For(&inner)
	return &inner
}

// at returns a context that blames n.
func (c *context) at(n ast.Node) *context {
	inner := c.derive()
	inner.node = n
	return inner
}

// ownedBy returns a context for code that is written in the named declaration.
func (c *context) ownedBy(name string) *context {
	inner := c.derive()
	inner.owner = name
	return inner
}

// reportedAs returns a context whose violations take the given name.
func (c *context) reportedAs(name string) *context {
	inner := c.derive()
	inner.trap.site.Name = name
	return inner
}

// seeing returns a context with another view of the state.
func (c *context) seeing(now, before pack.Value) *context {
	inner := c.derive()
	inner.view = view{now, before}
	return inner
}

// withTrap returns a context whose violations go to t.
func (c *context) withTrap(t trap) *context {
	inner := c.derive()
	inner.trap = t
	return inner
}

// withExits returns a context whose jumps go to e.
func (c *context) withExits(e exits) *context {
	inner := c.derive()
	inner.exits = e
	return inner
}

// withResult returns a context in which `result` is x.
func (c *context) withResult(x pack.Value) *context {
	inner := c.derive()
	inner.result = x
	return inner
}

// withinBlock returns a context for a part of block b, which is blamed for what goes wrong there.
func (c *context) withinBlock(b *typecheck.Behaviour) *context {
	inner := c.reportedAs(b.Name)
	inner.owner = b.Name
	inner.inBlock = true
	return inner
}

// MayPause implements pack.Host. Only the code of a flow or a proc can wait.
func (c *context) MayPause() bool { return c.flow != nil && !c.inBlock }

// Refuse implements pack.Host.
func (c *context) Refuse(format string, args ...any) { refuse(c.node, format, args...) }

// Fault implements pack.Host.
func (c *context) Fault(problem string, detail *ir.Expr) {
	// The user's text must not be taken for the placeholder of the detail.
	where := strings.ReplaceAll(excerpt(c.node), machine.Detail, "{ value }")
	c.violate(machine.KindFault, fmt.Sprintf("%s in `%s`", problem, where), detail)
}

// define binds parameters to their arguments.
func (c *context) define(params []*typecheck.Local, args []pack.Value) {
	for i, param := range params {
		c.names.locals[param] = args[i]
	}
}

// bindLocal makes a local stand for x itself, which must not change while the local is in scope.
func (c *context) bindLocal(name *ast.Ident, x pack.Value) {
	local := c.model.Defs[name].(*typecheck.Local)
	c.names.locals[local] = c.b.Convert(x, local.Type)
}

// declare gives a local its own copy of x.
func (c *context) declare(name *ast.Ident, x pack.Value) {
	local := c.model.Defs[name].(*typecheck.Local)
	x = c.b.Convert(x, local.Type)
	if !local.Mutable {
		c.names.locals[local] = c.b.CopyOf(local.Name, x)
		return
	}
	place := c.b.Variable(local.Name, local.Type)
	c.b.Store(place, x)
	c.names.locals[local] = place
}
