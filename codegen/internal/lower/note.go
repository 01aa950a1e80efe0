package lower

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/codegen/internal/ir"
	"github.com/fgc/fgc/codegen/internal/lower/pack"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// mostValues is how many values are noted for one cause.
const mostValues = 12

// note adds a note to the schema, and records x for it.
func (c *context) note(note machine.Note, x pack.Value) {
	if c.b.Unreachable() {
		return
	}
	x = c.b.CopyOf("noted", x)
	note.Type = x.Type
	c.b.EventValue(machine.EventNote, len(c.schema.Notes), x)
	c.schema.Notes = append(c.schema.Notes, note)
}

// noteCause records that e has the wrong value, for which elements, and what it reads.
func (c *context) noteCause(e ast.Expr, q inquiry) {
	cause := machine.Note{Kind: machine.NoteCause, Text: excerpt(e), Pos: c.pos(e), Func: q.within}
	c.note(cause, pack.Boolean(ir.Bool(q.wrong)))
	for _, element := range q.elements {
		c.note(machine.Note{Kind: machine.NoteElement, Text: element.Name}, c.names.locals[element])
	}
	reading := &reading{cause: e, bound: map[typecheck.Object]bool{}, noted: map[any]bool{}}
	for _, element := range q.elements {
		reading.noted[element] = true
	}
	c.noteReads(e, reading)
}

// reading is a walk over what one cause reads.
type reading struct {
	cause ast.Expr
	// bound has the variables of the quantifiers within the cause, which have no one value.
	bound map[typecheck.Object]bool
	// noted has the objects and expressions whose values have been noted.
	noted map[any]bool
}

// noteReads notes the values of the names, entries, calls and quantifiers in a node.
func (c *context) noteReads(node ast.Node, r *reading) {
	ast.Inspect(node, func(n ast.Node) bool {
		e, isExpr := n.(ast.Expr)
		if !isExpr {
			return true
		}
		if _, constant := c.model.Values[e]; constant || c.model.IsType[e] || len(r.noted) >= mostValues {
			return false
		}
		if call, ok := e.(*ast.Call); ok {
			return c.noteCall(call, r)
		}
		if quantifier, ok := e.(*ast.Quantifier); ok {
			if e != r.cause && !c.varies(e, r) {
				c.noteValue(e, e, r)
			}
			r.bound[c.model.Defs[quantifier.Var]] = true
			return true
		}
		if name, ok := e.(*ast.Ident); ok {
			c.noteName(name, r)
			return false
		}
		root, keys := placeOf(e)
		if root == e || c.varies(e, r) {
			return true
		}
		for _, key := range keys {
			c.noteReads(key, r)
		}
		c.noteValue(e, e, r)
		return false
	})
}

// noteName notes a local, a field, `idle` or `result`.
func (c *context) noteName(name *ast.Ident, r *reading) {
	object := c.model.Uses[name]
	_, isLocal := object.(*typecheck.Local)
	_, isField := object.(*typecheck.Field)
	_, isBuiltin := object.(*typecheck.Builtin)
	isValue := isLocal || isField || isBuiltin && (name.Name == "idle" || name.Name == "result")
	if isValue && !r.bound[object] {
		c.noteValue(object, name, r)
	}
}

// noteCall notes the result of a call, and what a func reads. It reports whether the arguments are still to be noted.
func (c *context) noteCall(call *ast.Call, r *reading) bool {
	callee := c.facts.Callee(call)
	varies := c.varies(call, r)
	if _, builds := callee.(*typecheck.TypeName); !builds && !varies {
		c.noteValue(call, call, r)
	}
	f, isFunc := callee.(*typecheck.Func)
	if !isFunc {
		// What stands in `old` has another value now.
		return callee.Declared().Name != "old"
	}
	for _, arg := range call.Args {
		c.noteReads(arg.Value, r)
	}
	if r.noted[f] {
		return false
	}
	for _, param := range f.Params {
		r.bound[param] = varies
	}
	c.quietly(func(c *context) {
		if varies {
			r.noted[f] = true
		} else {
			c.passArguments(call, f)
		}
		c.noteReads(f.Decl.Value, r)
	})
	return false
}

// varies reports whether e reads a variable that has no one value.
func (c *context) varies(e ast.Expr, r *reading) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && r.bound[c.model.Uses[name]] {
			found = true
		}
		return !found
	})
	return found
}

// noteValue notes the value of e, unless it faults or has been noted under the same key.
func (c *context) noteValue(key any, e ast.Expr, r *reading) {
	if r.noted[key] {
		return
	}
	r.noted[key] = true
	c.quietly(func(c *context) {
		value := c.b.Share(c.expr(e))
		_, keys := placeOf(e)
		for _, key := range keys {
			c.note(machine.Note{Kind: machine.NoteKey}, c.expr(key))
		}
		c.note(machine.Note{Kind: machine.NoteValue, Text: placeText(e)}, value)
	})
}

// placeOf splits an expression such as `jobs[j].tries` into what it starts from and its keys, from left to right.
func placeOf(e ast.Expr) (root ast.Expr, keys []ast.Expr) {
	for {
		if index, ok := e.(*ast.Index); ok {
			keys = append(keys, index.Index)
			e = index.X
		} else if selector, ok := e.(*ast.Selector); ok {
			e = selector.X
		} else {
			slices.Reverse(keys)
			return e, keys
		}
	}
}

// placeText is the text of e, with a placeholder for each of the keys that placeOf finds.
func placeText(e ast.Expr) string {
	if index, ok := e.(*ast.Index); ok {
		return placeText(index.X) + "[" + machine.Detail + "]"
	}
	if selector, ok := e.(*ast.Selector); ok {
		return placeText(selector.X) + "." + selector.Name.Name
	}
	text := strings.ReplaceAll(excerpt(e), machine.Detail, "{ value }")
	if _, ok := e.(*ast.Quantifier); ok {
		return "(" + text + ")"
	}
	return text
}
