package binding

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// OnlyPushes reports whether a field is `data append`, and a block does no more than push onto it: neither its body,
// its `reads` nor the text of its binding names the field otherwise. Its handler is not sent such a field, as each
// push would then cost as much as all those before it.
func OnlyPushes(model *typecheck.Model, block *typecheck.Behaviour, field *typecheck.Field) bool {
	if !field.Decl.Append || field.Type.Kind != machine.Data {
		return false
	}
	reads := false
	ast.Inspect(block.Decl, func(n ast.Node) bool {
		if clause, ok := n.(*ast.Clause); ok {
			return clause.Keyword != ast.ClauseWrites
		}
		if method, ok := n.(*ast.Selector); ok && method.Name.Name == "push" {
			_, ontoName := ast.Unparen(method.X).(*ast.Ident)
			return !ontoName
		}
		if name, ok := n.(*ast.Ident); ok {
			function, isFunc := model.Uses[name].(*typecheck.Func)
			reads = reads || model.Uses[name] == field || isFunc && slices.Contains(function.Reads, field)
		}
		if text, ok := n.(*ast.StringLit); ok {
			reads = reads || strings.Contains(text.Value, field.Name)
		}
		return true
	})
	return !reads
}
