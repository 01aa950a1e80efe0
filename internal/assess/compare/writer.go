package compare

import (
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// restoration undoes one change in the new model.
type restoration struct {
	edits []diag.Edit
	// decls are the declarations to add.
	decls []string
	// scenario is the name of the one among them, if there is one.
	scenario string
}

// writer writes nodes of either version in the names of the new one, and gathers the declarations that they need.
type writer struct {
	*comparison
	restoration
	declared map[string]bool
	// visible are the locals of the behaviour that the text goes into.
	visible map[string]bool
	// abstract turns each field, each local of a behaviour and each fact about the path into a field that may have any
	// value. era is added to the names of those that stand inside `old`.
	abstract bool
	era      string
}

// writer starts a restoration. The host is the new behaviour that it edits, and may be nil.
func (c *comparison) writer(host *typecheck.Behaviour) *writer {
	w := &writer{comparison: c, declared: map[string]bool{}, visible: map[string]bool{}}
	if host != nil {
		for _, local := range c.new.localsOf(host) {
			w.visible[nameOf(local)] = true
		}
	}
	return w
}

// overwrite is the edit that puts text in a span, and leaves each later line where it is.
func overwrite(span diag.Span, text string) diag.Edit {
	return diag.Edit{Span: span, Text: text + strings.Repeat("\n", strings.Count(span.Source(), "\n"))}
}

// replace puts an old node in the place of a new one.
func (w *writer) replace(after, before ast.Node) *restoration {
	return w.put(after.Where(), w.inline(before))
}

func (w *writer) put(span diag.Span, text string) *restoration {
	w.edits = append(w.edits, overwrite(span, text))
	return &w.restoration
}

func (w *writer) insert(file *diag.File, offset int, text string) *restoration {
	return w.put(diag.Span{File: file, Start: offset, End: offset}, " "+text+" ")
}

func (w *writer) addClause(b *typecheck.Behaviour, text string) *restoration {
	return w.insert(b.Decl.File, b.Decl.Body.Start, text)
}

// addDecl adds an old declaration.
func (w *writer) addDecl(decl ast.Node) *restoration {
	text := w.text(w.old, decl)
	w.decls = append(w.decls, text)
	return &w.restoration
}

// inline is an old node's text, on one line.
func (w *writer) inline(node ast.Node) string { return oneLine(w.text(w.old, node)) }

// text is a node's text.
func (w *writer) text(v *version, root ast.Node) string { return w.part(v, root, root.Where()) }

// part is the text of a node that lies in a scope. The locals that are declared there stay locals.
func (w *writer) part(v *version, root ast.Node, scope diag.Span) string {
	span := root.Where()
	var b strings.Builder
	copied := span.Start
	ast.Inspect(root, func(node ast.Node) bool {
		text, rewritten := w.rewrite(v, node, scope)
		if rewritten {
			b.WriteString(span.File.Text[copied:node.Where().Start] + text)
			copied = node.Where().End
		}
		return !rewritten
	})
	return b.String() + span.File.Text[copied:span.End]
}

// rewrite gives the text of a node that is not simply that of its parts.
func (w *writer) rewrite(v *version, node ast.Node, scope diag.Span) (text string, rewritten bool) {
	switch n := node.(type) {
	case *ast.Ident:
		return w.name(v, n, scope), true
	case *ast.Arg:
		// A scenario's `with` overrides the new constant, and the copy of the old one that the checks use.
		if constant, ok := v.Uses[n.Name].(*typecheck.Const); ok && w.newOf[constant] != nil {
			value := " = " + w.part(v, n.Value, scope)
			text = nameOf(w.newOf[constant]) + value
			if w.needsCopy(constant) {
				text += ", " + w.copyOf(v, constant) + value
			}
			return text, true
		}
	case *ast.Call:
		name, _ := n.Fun.(*ast.Ident)
		if !w.abstract || !is[*typecheck.Builtin](v.Uses[name]) {
			break
		}
		if name.Name == "saw" {
			mark := w.part(v, n.Args[0], scope)
			return w.variable(mark+"_seen"+w.era, v.Types[n]), true
		}
		if name.Name == "old" {
			w.era = "_before"
			text = "(" + w.part(v, n.Args[0], scope) + ")"
			w.era = ""
			return text, true
		}
	}
	return "", false
}

func (w *writer) name(v *version, name *ast.Ident, scope diag.Span) string {
	o := v.ObjectOf(name)
	now := o
	if paired := w.newOf[o]; paired != nil {
		now = paired
	}
	switch now := now.(type) {
	case nil:
		return name.Name
	case *typecheck.Builtin:
		if w.abstract && (name.Name == "idle" || name.Name == "result") {
			return w.variable(name.Name+"_any", v.Types[name])
		}
	case *typecheck.Local:
		if within(o.Declared().Ident.Span, scope) {
			return w.unused(name.Name)
		}
		if w.abstract {
			return w.variable(now.Name+"_local"+strings.TrimPrefix(w.identity(o), "0"), now.Type)
		}
	case *typecheck.Field:
		if w.abstract {
			return w.variable(now.Name+"_any"+w.era, now.Type)
		}
	}
	if w.abstract && is[*typecheck.Func](o) || v == w.old && w.needsCopy(o) {
		return w.copyOf(v, o)
	}
	return nameOf(now)
}

// needsCopy reports whether an old object is a definition that the new model lacks, or has changed.
func (w *writer) needsCopy(o object) bool {
	paired := w.newOf[o]
	return isDefinition(o) && (paired == nil || w.meaningOf(w.old, o) != w.meaningOf(w.new, paired))
}

// copyOf declares a definition under a name of its own, which it returns.
func (w *writer) copyOf(v *version, o object) string {
	side := "_new"
	if v == w.old {
		side = "_old"
	}
	name := w.unused(nameOf(o) + side + w.era)
	if !w.declared[name] {
		w.declared[name] = true
		// The copy is the same for each host, so that several restorations can share it.
		visible := w.visible
		w.visible = nil
		text := w.text(v, declOf(o))
		w.visible = visible
		w.decls = append(w.decls, text)
	}
	return name
}

// variable declares a field that may have any value of a type, and returns its name.
func (w *writer) variable(name string, t *machine.Type) string {
	name = w.unused(name)
	if !w.declared[name] {
		w.declared[name] = true
		w.decls = append(w.decls, "state { "+name+": "+t.String()+" = any }")
	}
	return name
}

func (w *writer) unused(name string) string {
	for w.new.names[name] || w.visible[name] {
		name += "_"
	}
	return name
}
