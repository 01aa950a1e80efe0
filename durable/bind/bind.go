// Package bind finds the handler of each extern block.
package bind

import (
	"maps"
	"slices"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/typecheck"
)

// Binding is an extern block that needs a handler. Block.Via and Block.Using are its clauses.
type Binding struct {
	Model *typecheck.Model
	Block *typecheck.Behaviour
}

// Handler is the name after `via`, dots included, or else the block's own.
func (b Binding) Handler() string {
	if b.Block.Via == nil {
		return b.Block.Name
	}
	return dotted(b.Block.Via.Fun)
}

// dotted formats a handler's name, which is an identifier or a chain of selectors.
func dotted(name ast.Expr) string {
	if selector, ok := name.(*ast.Selector); ok {
		return dotted(selector.X) + "." + selector.Name.Name
	}
	return name.(*ast.Ident).Name
}

// Binder makes a binding's handler, or says what is wrong with the binding. It has no effects.
type Binder func(Binding) (durable.Handler, diag.List)

// Registry holds handlers by name.
type Registry map[string]Binder

// Handle registers a handler that takes no notice of its binding's arguments.
func (r Registry) Handle(name string, handler durable.Handler) {
	r[name] = func(Binding) (durable.Handler, diag.List) { return handler, nil }
}

// Resolve binds every extern block that a flow calls, and returns the handlers by block.
func (r Registry) Resolve(model *typecheck.Model) (handlers map[string]durable.Handler, problems diag.List) {
	handlers = map[string]durable.Handler{}
	for _, flow := range model.Behaviours {
		if flow.Decl.Kind != ast.Flow {
			continue
		}
		for _, block := range flow.Calls {
			if _, bound := handlers[block.Name]; bound || !block.Decl.Extern {
				continue
			}
			handler, more := r.bind(Binding{model, block})
			handlers[block.Name] = handler
			problems = append(problems, more...)
		}
	}
	return handlers, problems.Sorted()
}

// bind makes the handler of one block. If the registry has none, the diagnostic suggests one that it has.
func (r Registry) bind(b Binding) (durable.Handler, diag.List) {
	if binder := r[b.Handler()]; binder != nil {
		return binder(b)
	}
	at := b.Block.Ident.Span
	names := slices.Sorted(maps.Keys(r))
	problem := diag.Errorf(typecheck.BadBinding, at, "extern block %s has no handler", b.Block.Name)
	problem.Fix = &diag.Fix{Title: "name one with `via`, or register one in Go under the block's name"}
	if b.Block.Via != nil {
		at = b.Block.Via.Fun.Where()
		problem = diag.Errorf(typecheck.BadBinding, at, "no handler is called %s", b.Handler())
		problem.Fix = binding.Instead(at, b.Handler(), "handlers", names)
	}
	return nil, diag.List{problem}
}
