package typecheck

import (
	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/runtime/machine"
)

// namespace maps names to what they stand for.
type namespace map[string]Object

// A local may not hide another name, so all the locals in scope fit in one namespace. A scope is therefore only a count
// of the locals that were declared before it, and closing it deletes the rest. A name is looked up among the locals, then
// the globals, then the builtins.

// openScope starts a scope for locals. The caller passes the result to closeScope.
func (u *unit) openScope() int { return len(u.declared) }

// closeScope removes the locals that were declared since openScope returned n.
func (u *unit) closeScope(n int) {
	assert(n <= len(u.declared), "scopes were closed out of order")
	for _, name := range u.declared[n:] {
		delete(u.locals, name)
	}
	u.declared = u.declared[:n]
}

// declareLocal puts a local in scope until the scope around it is closed. It reports a name that is already visible.
func (u *unit) declareLocal(name *ast.Ident, t *machine.Type) *Local {
	local := &Local{Named: named(name, ""), Type: t}
	if name == nil {
		return local
	}
	u.Defs[name] = local
	if visible := u.lookup(name.Name); visible != nil && !is[*unparsedName](visible) {
		u.redeclared(name, visible)
	} else if members := u.members[name.Name]; members != nil {
		u.redeclared(name, members[0])
	}
	u.bringIntoScope(local)
	return local
}

// bringIntoScope makes a local visible, unless another has its name.
func (u *unit) bringIntoScope(local *Local) {
	if u.locals == nil {
		u.locals = namespace{}
	}
	if u.locals[local.Name] == nil {
		u.locals[local.Name] = local
		u.declared = append(u.declared, local.Name)
	}
}

// lookup returns the local or the global that has a name, or nil.
func (u *unit) lookup(name string) Object {
	if local := u.locals[name]; local != nil {
		return local
	}
	return u.globals[name]
}

// lookupAs is lookup with the builtins behind it, for a place where only some objects fit. A declared name hides a
// builtin unless only the builtin fits, so a model with a field called `max` can still call max.
func (u *unit) lookupAs(name string, fits func(Object) bool) Object {
	object := u.lookup(name)
	if builtin := u.builtins[name]; builtin != nil && (object == nil || !fits(object) && fits(builtin)) {
		return builtin
	}
	return object
}

// resolve returns the first object of a name, among the namespaces, that fits, and records the use. If there is none it
// reports an error and returns nil. The text in what says, for the message, which objects fit. name may be nil.
func (c *checker) resolve(name *ast.Ident, what string, fits func(Object) bool, spaces ...namespace) Object {
	if name == nil {
		return nil
	}
	var unfit Object
	for _, names := range spaces {
		object := names[name.Name]
		if object != nil && fits(object) {
			c.Uses[name] = object
			return object
		}
		if unfit == nil {
			unfit = object
		}
	}
	switch {
	case unfit == nil:
		c.undefined(name, "there is no "+what+" called "+name.Name, fits, spaces...)
	case !is[*unparsedName](unfit):
		c.Uses[name] = unfit
		c.errorf(WrongKind, name, "%s is not a %s", describe(unfit), what)
	}
	return nil
}

// resolveAs is resolve for objects of one Go type.
func resolveAs[T Object](c *checker, name *ast.Ident, what string, names namespace) (T, bool) {
	object, ok := c.resolve(name, what, isObject[T], names).(T)
	return object, ok
}

func isObject[T Object](object Object) bool { return is[T](object) }

// maxSuggestions bounds the searches for a near name, each of which reads every name.
const maxSuggestions = 30

// undefined reports a name that is not declared, and offers the nearest name that fits. It is silent about a name that
// may have been declared in text with a syntax error.
func (c *checker) undefined(name *ast.Ident, message string, fits func(Object) bool, spaces ...namespace) *diag.Diagnostic {
	if c.unparsed[name.Name] {
		return &diag.Diagnostic{}
	}
	d := c.errorf(Undefined, name, "%s", message)
	if len(c.problems) <= maxSuggestions {
		if near := nearest(name.Name, fits, spaces...); near != "" {
			d.Fix = diag.Replace(name.Span, near)
		}
	}
	return d
}

// nearest returns the name of an object that fits and is spelled much like name, or "".
func nearest(name string, fits func(Object) bool, spaces ...namespace) string {
	var candidates []string
	for _, names := range spaces {
		for candidate, object := range names {
			if fits(object) {
				candidates = append(candidates, candidate)
			}
		}
	}
	return diag.Nearest(name, candidates)
}
