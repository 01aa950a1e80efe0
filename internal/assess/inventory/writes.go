package inventory

// Each mention of a tied variable is followed outwards through selectors, indexes and stars to the whole place that
// it names. What surrounds that place says whether it is written, read, or handed on in a way that lets other code
// write it. A struct that is overwritten or built whole writes its tied fields without mentioning them.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

type survey struct {
	*ties
	*Inventory
	info *types.Info
}

func (s *survey) search(p *packages.Package) {
	s.info = p.TypesInfo
	for c := range inspector.New(p.Syntax).Root().Preorder() {
		switch n := c.Node().(type) {
		case *ast.Ident:
			if v, ok := s.info.Uses[n].(*types.Var); ok && s.fields[v.Origin()] != nil {
				s.mention(c, v)
			}
		case *ast.CompositeLit:
			if fields, ok := pointee(s.info.TypeOf(n)).Underlying().(*types.Struct); ok && len(n.Elts) > 0 {
				if _, keyed := n.Elts[0].(*ast.KeyValueExpr); !keyed {
					for v := range fields.Fields() {
						s.write(c, v, "sets it in a literal")
					}
				}
			}
		}
		if e, ok := c.Node().(ast.Expr); ok && s.isAssigned(c) && s.info.TypeOf(e) != nil {
			s.overwrite(c, s.info.TypeOf(e))
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func (s *survey) isAssigned(c inspector.Cursor) bool {
	switch kind, _ := c.ParentEdge(); kind {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		name, isName := c.Node().(*ast.Ident)
		return !isName || s.info.Uses[name] != nil
	}
	return false
}

func (s *survey) overwrite(c inspector.Cursor, t types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Array:
		s.overwrite(c, t.Elem())
	case *types.Struct:
		for v := range t.Fields() {
			s.write(c, v, "overwrites its struct")
			s.overwrite(c, v.Type())
		}
	}
}

// outermost follows a mention to the whole place, and reports whether a method is then taken of that.
func (s *survey) outermost(c inspector.Cursor) (place inspector.Cursor, method *types.Func) {
	for {
		switch kind, _ := c.ParentEdge(); kind {
		case edge.SelectorExpr_X:
			if method, ok := s.info.Uses[c.Parent().Node().(*ast.SelectorExpr).Sel].(*types.Func); ok {
				return c, method
			}
		case edge.SelectorExpr_Sel, edge.IndexExpr_X, edge.SliceExpr_X, edge.StarExpr_X, edge.ParenExpr_X, edge.TypeAssertExpr_X:
		default:
			return c, nil
		}
		c = c.Parent()
	}
}

func (s *survey) mention(c inspector.Cursor, v *types.Var) {
	place, method := s.outermost(c)
	t := s.info.TypeOf(place.Node().(ast.Expr))
	kind, index := place.ParentEdge()
	parent := place.Parent().Node()
	unary, _ := parent.(*ast.UnaryExpr)
	switch {
	case method != nil:
		s.call(c, v, method)
	case s.isAssigned(place):
		s.write(c, v, "assigns it")
	case kind == edge.KeyValueExpr_Key && v.IsField() && place == c:
		s.write(c, v, "sets it in a literal")
	case kind == edge.SendStmt_Chan:
		s.write(c, v, "sends on it")
	case unary != nil && unary.Op == token.ARROW, kind == edge.RangeStmt_X && isChannel(t):
		s.write(c, v, "receives from it")
	case unary != nil && unary.Op == token.AND:
		if call, ok := place.Parent().Parent().Node().(*ast.CallExpr); ok && inPackage(typeutil.Callee(s.info, call), "sync/atomic") {
			s.call(c, v, typeutil.Callee(s.info, call))
		} else {
			s.alias(c, v, "takes the address of")
		}
	case kind == edge.CallExpr_Args:
		s.argument(place, index, v, t)
	case kind == edge.RangeStmt_X:
		if value := parent.(*ast.RangeStmt).Value; value != nil && shares(s.info.TypeOf(value)) {
			s.alias(c, v, "ranges over references into")
		}
	case kind == edge.BinaryExpr_X, kind == edge.BinaryExpr_Y:
	case shares(t):
		s.alias(c, v, "copies a reference into")
	}
}

func inPackage(callee types.Object, paths ...string) bool {
	return callee != nil && callee.Pkg() != nil && slices.Contains(paths, callee.Pkg().Path())
}

func isChannel(t types.Type) bool {
	_, ok := t.Underlying().(*types.Chan)
	return ok
}

// call is a method of the place, or a function of sync/atomic on its address.
func (s *survey) call(c inspector.Cursor, v *types.Var, callee types.Object) {
	name := callee.Name()
	receiver := callee.Type().(*types.Signature).Recv()
	switch {
	case inPackage(callee, "sync", "sync/atomic"):
		if !slices.Contains(syncReaders, name) {
			s.write(c, v, "calls "+name)
		}
	case receiver == nil || shares(receiver.Type()):
		s.alias(c, v, "calls the method "+name+" of")
	}
}

var (
	syncReaders = []string{"Load", "LoadInt32", "LoadInt64", "LoadUint32", "LoadUint64", "LoadUintptr", "LoadPointer", "Range"}
	// libraryWriters are the functions of maps, slices and sort that change their first argument.
	libraryWriters = []string{
		"Copy", "Insert", "Delete", "DeleteFunc", "Replace", "Compact", "CompactFunc", "Reverse", "AppendSeq",
		"Sort", "SortFunc", "SortStableFunc", "Slice", "SliceStable", "Stable", "Ints", "Strings", "Float64s",
	}
)

func (s *survey) argument(place inspector.Cursor, index int, v *types.Var, t types.Type) {
	call := place.Parent().Node().(*ast.CallExpr)
	callee := typeutil.Callee(s.info, call)
	_, builtin := callee.(*types.Builtin)
	library := inPackage(callee, "maps", "slices", "sort")
	switch {
	case !shares(t), inPackage(callee, "fmt", "log", "log/slog"), builtin && (callee.Name() == "len" || callee.Name() == "cap"):
	case index == 0 && (builtin && slices.Contains([]string{"delete", "clear", "copy", "close"}, callee.Name()) ||
		library && slices.Contains(libraryWriters, callee.Name())):
		s.write(place, v, "calls "+callee.Name())
	case index == 0 && builtin && callee.Name() == "append":
		if assign, ok := place.Parent().Parent().Node().(*ast.AssignStmt); !ok || !s.mentions(assign.Lhs[0], v) {
			s.alias(place, v, "appends elsewhere to")
		}
	case (builtin || library) && !elementsShare(t):
	default:
		s.alias(place, v, "passes "+types.ExprString(call.Fun)+" a reference into")
	}
}

func (s *survey) mentions(e ast.Expr, v *types.Var) bool {
	for node := range ast.Preorder(e) {
		if name, ok := node.(*ast.Ident); ok && s.info.Uses[name] == v {
			return true
		}
	}
	return false
}

// shares reports whether a copy of a value can be used to change the original.
func shares(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Basic, *types.Signature:
		return false
	case *types.Array:
		return shares(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(v *types.Var) bool { return shares(v.Type()) })
	}
	return true
}

func elementsShare(t types.Type) bool {
	collection, ok := t.Underlying().(interface{ Elem() types.Type })
	return !ok || shares(collection.Elem())
}

func enclosing(c inspector.Cursor) (*ast.FuncDecl, string) {
	for outer := range c.Enclosing((*ast.FuncDecl)(nil)) {
		function := outer.Node().(*ast.FuncDecl)
		return function, function.Name.Name
	}
	return nil, "the package"
}

func (s *survey) write(c inspector.Cursor, v *types.Var, how string) {
	function, name := enclosing(c)
	for _, field := range s.fields[v.Origin()] {
		w := Write{Field: field.Name, Function: name, How: how, Place: s.place(c.Node().Pos())}
		w.By, w.Problem = s.account(function, field)
		if function == nil && !inFunctionLiteral(c) {
			w.By, w.Problem = "init", ""
		}
		s.Writes = append(s.Writes, w)
	}
}

func inFunctionLiteral(c inspector.Cursor) bool {
	for range c.Enclosing((*ast.FuncLit)(nil)) {
		return true
	}
	return false
}

func (s *survey) alias(c inspector.Cursor, v *types.Var, how string) {
	_, name := enclosing(c)
	for _, field := range s.fields[v.Origin()] {
		s.Gaps = append(s.Gaps, report.Gap{
			Kind: GapAlias, Name: field.Name, Place: s.place(c.Node().Pos()),
			Message: name + " " + how + " " + field.Name + ", and writes through that are not seen",
		})
	}
}

// listUntied names the fields that the model writes and the inventory knows nothing of.
func (s *survey) listUntied() {
	tied := map[*typecheck.Field]bool{}
	for _, fields := range s.fields {
		for _, field := range fields {
			tied[field] = true
		}
	}
	for _, field := range s.model.Fields {
		writesIt := func(b *typecheck.Behaviour) bool { return slices.Contains(b.Writes, field) }
		written := slices.ContainsFunc(s.model.Behaviours, writesIt)
		if written && !tied[field] && !field.Decl.World {
			s.Gaps = append(s.Gaps, report.Gap{Kind: GapUntied, Name: field.Name, Message: "no Go field is tied to " + field.Name})
		}
	}
}
